// The launcher sends `run` here. The usual case needs neither the command-line parser nor the config's libraries.
import { pathToFileURL } from 'node:url';
import { parsePlainArguments } from '../../admission/run/plain-arguments.ts';
import { savedPolicy } from '../../admission/run/saved-policy.ts';
import { findHome } from '../../host/home.ts';
import { installedPath } from '../../host/installation.ts';
import { EXIT } from '../../model/errors.ts';
import { runToEnd } from '../run-to-end.ts';

const home = findHome();
const request = parsePlainArguments(process.argv.slice(3));
const policy = savedPolicy(home);

(request && policy ? runToEnd(home, policy, request) : import(pathToFileURL(installedPath('dist/main.js')).href)).catch(
  (error) => {
    console.error('mac-pressure: internal fault:', error);
    process.exit(EXIT.internal);
  },
);
