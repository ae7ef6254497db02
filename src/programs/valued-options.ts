// The options of each tool that take the next word as their value, which so is not its subcommand. They serve both to
// weigh a command line and to tell what a process is.

export const NODE_MANAGER = `-C --dir --cwd --prefix -F --filter --workspace --workspace-concurrency --loglevel
  --registry --reporter --env-file --config`;
/** pnpm's `-w` takes none. */
export const NPM = `${NODE_MANAGER} -w --tag`;
export const PYTHON_MANAGER =
  '-C --directory --project -P -p --python --with --from --spec --extra --group --package --env-file -n --name -e';
export const PACKAGE_RUNNER = `${NPM} -p --package --spec --with --from --python --directory --project`;
export const CARGO = '-Z -C --config --color --manifest-path';
export const GO = '-C';
/** For a toolchain or framework that has no list of its own. */
export const USUAL = '-C --cwd --dir --directory --project --output_base -m --mode -e --env --environment --env-file';
