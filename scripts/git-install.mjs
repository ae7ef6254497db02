// `npm install -g <git URL>` prepares its temporary clone with a second npm, which inherits -g. So that one installs
// none of the build tools, and links the clone into the global folder, where the link dangles once the clone is gone.
// This does what it was meant to do. Outside such a clone, it does nothing.
import { execFileSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

const { env } = process;
const clone = process.cwd();

function installBuildTools() {
  if (existsSync(join(clone, 'node_modules/esbuild'))) return;
  const here = ['--global=false', '--location=project', `--prefix=${clone}`];
  const args = [env.npm_execpath, 'ci', ...here, '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'];
  execFileSync(process.execPath, args, { stdio: 'inherit' });
}

/** The first npm had made an empty folder there, and is about to unpack the built package into it. */
function undoGlobalLink() {
  const target = join(env.npm_config_global_prefix ?? '', 'lib/node_modules', env.npm_package_name);
  if (!existsSync(target) || !lstatSync(target).isSymbolicLink() || realpathSync(target) !== clone) return;
  unlinkSync(target);
  mkdirSync(target);
}

// Only the second npm has this variable.
if (env._PACOTE_NO_PREPARE_) {
  installBuildTools();
  undoGlobalLink();
}
