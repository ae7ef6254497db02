// The entry of dist/sessions.cjs, for the listing alone. Node parses a whole bundle before it runs any of it, and
// main.js takes it 45 ms.
import { defineListing } from '../commands/sessions-listing.ts';
import { runMain } from '../exit.ts';
import { createProgram } from '../program.ts';

void runMain(() => createProgram(async () => ({ define: defineListing })).parseAsync());
