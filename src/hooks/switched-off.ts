// The shell entry cannot read YAML, but must know when continuity and the refusal of heavy commands are off, or every
// hook would load the config. So for each, a copy is kept of a config that leaves it off, and the entry compares the two.
// File times would not do, since some shells compare whole seconds, and a config can be replaced by an older file.
import { rmSync } from 'node:fs';
import { foldSpelling } from '../core/spelling.ts';
import { valueAt } from '../store/config/key-paths.ts';
import type { ConfigReading } from '../store/config/load.ts';
import { tryReadText, writeAtomically } from '../store/files.ts';
import type { Home } from '../store/home.ts';

export async function noteWhatIsOff(home: Home, read: () => Promise<ConfigReading>): Promise<void> {
  const text = tryReadText(home.config);
  if (text === undefined) return;
  try {
    const { config, chosen } = await read();
    // An entry under `hosts` could switch a feature on when the machine's name changes.
    const hosts = foldSpelling(JSON.stringify(valueAt(chosen, ['hosts']) ?? {}));
    const copies = [
      { path: home.continuityOff, isOff: !config.continuity.enabled && !hosts.includes('continuity') },
      { path: home.heavyCommandsOff, isOff: !config.guard.heavyCommands && !hosts.includes('heavycommands') },
    ];
    // A shell cannot compare lines that hold zero bytes, as those of UTF-16 do.
    const canCopy = !text.includes('\0') && text === tryReadText(home.config);
    for (const { path, isOff } of copies) {
      if (!isOff || !canCopy) rmSync(path, { force: true });
      else if (tryReadText(path) !== text) writeAtomically(path, text);
    }
  } catch {
    // Without the copies, the next hook only loads the config again.
  }
}
