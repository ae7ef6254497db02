import { SECOND_MS } from '../../core/units.ts';
import { tryStat } from '../../store/files.ts';
import { installedPath } from '../../store/installation.ts';

/** Set by our login services, whose manager starts them again whenever they end. */
export const SERVICE_MARK = 'MAC_PRESSURE_SERVICE';

/** main.js holds the code of every command, so any upgrade replaces it. Not by ctime, which a new link or mode moves. */
function readBuild(): string | undefined {
  const file = tryStat(installedPath('dist', 'main.js'));
  return file && `${file.ino} ${file.size} ${file.mtimeMs}`;
}

/** Ends a login service with SIGTERM once we have been upgraded or removed, so that it comes back as what is there now. */
export function restartOnUpgrade(
  read = readBuild,
  stop: () => void = () => process.kill(process.pid, 'SIGTERM'),
): void {
  if (!process.env[SERVICE_MARK]) return;
  // What this process starts is no service.
  delete process.env[SERVICE_MARK];
  const running = read();
  let previous = running;
  const timer = setInterval(() => {
    const found = read();
    // Seen twice, so that an upgrade that is still under way, or one failed read, does not count.
    if (found !== running && found === previous) {
      clearInterval(timer);
      stop();
    }
    previous = found;
  }, 10 * SECOND_MS).unref();
}
