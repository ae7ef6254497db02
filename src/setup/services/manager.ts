import type { Home } from '../../store/home.ts';

export type ServiceName = 'monitor' | 'supervisor';
export type ManagerName = 'launchd' | 'systemd' | 'keeper';

export const managerWords = (name: ManagerName): string => (name === 'keeper' ? 'a keeper' : name);

/** A command of ours that runs from login, and is started again whenever it ends. */
export interface Service {
  name: ServiceName;
  /** The arguments of `mac-pressure`. */
  args: string[];
  env: Record<string, string>;
}

export interface ServiceManager {
  /** Whether it can run services for this user now. */
  isAvailable(): boolean;
  /** The file that defines the service. */
  unitPath(home: Home, name: ServiceName): string;
  unitText(home: Home, service: Service): string;
  isRunning(home: Home, name: ServiceName): boolean;
  /** Starts the service as its file now defines it, ending any earlier run. */
  restart(home: Home, service: Service, unitPath: string): Promise<void>;
  /** Does nothing when the service does not run. */
  stop(home: Home, name: ServiceName): Promise<void>;
  /** What is left to the user. */
  notes(): string[];
}

/** The supervisor's tmux server, and so its agents, must outlive it. */
export const leavesChildren = ({ name }: Service): boolean => name === 'supervisor';

export const RESTART_DELAY_SECONDS = 5;
