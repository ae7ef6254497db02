import * as z from 'zod/mini';
import type { Home } from '../../store/home.ts';

export const SERVICE_NAMES = ['supervisor', 'monitor'] as const;
/** In the order of preference. */
export const MANAGER_NAMES = ['launchd', 'systemd', 'keeper'] as const;

export type ServiceName = (typeof SERVICE_NAMES)[number];
export type ManagerName = (typeof MANAGER_NAMES)[number];

export const managerWords = (name: ManagerName): string => (name === 'keeper' ? 'a keeper' : name);

/** A command of ours that runs from login, and is started again whenever it ends. */
export const serviceSchema = z.object({
  name: z.enum(SERVICE_NAMES),
  /** The arguments of `mac-pressure`. */
  args: z.array(z.string()),
  env: z.record(z.string(), z.string()),
});

export type Service = z.infer<typeof serviceSchema>;

export interface ServiceManager {
  /** Whether it can run services for this user now. */
  isAvailable(): boolean;
  /** The file that defines the service. */
  unitPath(home: Home, name: ServiceName): string;
  unitText(home: Home, service: Service): string;
  /** Whether a file that we wrote defines a service of this home. */
  servesHome(unitText: string, home: Home): boolean;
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
/** From TERM to KILL: time for the monitor to stop its Netdata. */
export const STOP_GRACE_SECONDS = 20;
