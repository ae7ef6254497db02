// Prints the totals of Vitest's JSON reports as one plain line, and fails when one of them has no passed test.
import { readFileSync } from 'node:fs';

const reports = process.argv.slice(2).map((path) => JSON.parse(readFileSync(path, 'utf8')));
const total = (count) => reports.reduce((sum, report) => sum + count(report), 0);
// A file that cannot be loaded fails without a failed test of its own.
const isBroken = (file) => file.status === 'failed' && file.assertionResults.every((test) => test.status !== 'failed');

const passed = total((report) => report.numPassedTests);
const failed = total((report) => report.numFailedTests + report.testResults.filter(isBroken).length);
const skipped = total((report) => report.numPendingTests + report.numTodoTests);

console.log(`${passed} passed, ${failed} failed, ${skipped} skipped`);
process.exitCode = failed === 0 && reports.every((report) => report.numPassedTests > 0) ? 0 : 1;
