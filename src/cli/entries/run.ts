// The launcher sends `run` here.
import { runMain } from 'node:module';
import { answerLauncher } from '../../admission/run/launcher.ts';
import { parsePlainArguments } from '../../admission/run/plain-arguments.ts';
import { EXIT } from '../../core/errors.ts';
import { loadConfig } from '../../store/config/load.ts';
import { findHome } from '../../store/home.ts';
import { installedPath } from '../../store/installation.ts';

const home = findHome();
const request = parsePlainArguments(process.argv.slice(3));

if (request) {
  loadConfig(home)
    .then(({ run }) => answerLauncher(home, run, request))
    .catch((error) => {
      console.error('mac-pressure: internal fault:', error);
      process.exit(EXIT.internal);
    });
} else {
  // Not `import()`: this bundle turns that into `require`, which cannot load an ES module.
  runMain(installedPath('dist/main.js'));
}
