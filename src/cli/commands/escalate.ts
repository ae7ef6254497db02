import type { Command } from 'commander';
import { refusal } from '../../core/errors.ts';
import { escalate } from '../../notify/escalate.ts';
import { findHome } from '../../store/home.ts';

export function define(command: Command): void {
  command.argument('<note...>', 'why the run stopped, and what is left to do').action(async (words: string[]) => {
    const home = findHome();
    const { text, isRecorded, isNotified } = await escalate(home, words.join(' '), process.cwd());
    console.log(text);
    const unwritable = `${home.eventLog} cannot be written`;
    if (!isRecorded && !isNotified) {
      throw refusal(`${unwritable} and no notification could be sent: put the note in your final message`);
    }
    console.log(
      isRecorded ? 'Recorded with the verdict: `mac-pressure report` lists it.' : `Not recorded: ${unwritable}.`,
    );
    console.log(
      isNotified
        ? 'The person was notified.'
        : 'No notification could be sent: put the note in your final message too.',
    );
  });
}
