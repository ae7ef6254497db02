// The launcher sends a plain listing here, past the command-line parser.
import { join } from 'node:path';
import { runCached } from '../../hooks/compile-cache.ts';
import { findHome } from '../../store/home.ts';

runCached(join(__dirname, 'sessions-body.cjs'), join(findHome().state, 'compiled', 'sessions'), require);
