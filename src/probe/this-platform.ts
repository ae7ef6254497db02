import { realMac } from '../process/darwin/mac.ts';
import { DarwinPlatform } from './darwin/platform.ts';
import { LinuxPlatform } from './linux/platform.ts';
import type { OnFault, Platform } from './platform.ts';

export function thisPlatform(onFault: OnFault = () => {}): Platform {
  return process.platform === 'darwin' ? new DarwinPlatform(realMac, onFault) : new LinuxPlatform({ onFault });
}
