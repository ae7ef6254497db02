// The launcher sends a bare `statusline` here, past the command-line parser.
import { printStatusLine } from '../print-status-line.ts';

printStatusLine();
