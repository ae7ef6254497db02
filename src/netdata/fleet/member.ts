import { messageOf } from '../../core/errors.ts';
import { type Endpoint, type Fleet, formatEndpoint, isInFleet } from '../../store/config/fleet.ts';
import type { Home } from '../../store/home.ts';
import { readFleet } from './read.ts';
import { FLEET_REFRESH_MS, rememberFleet } from './saved-lights.ts';

/** Gives our own Netdata time to start and to connect. */
const FIRST_LOOK_MS = 5000;

/** The monitor's part in a fleet: as the parent it holds the port, and in either role it saves the machines' lights. */
export class FleetMember {
  private fleet?: Fleet;
  private closeGate?: () => void;
  private timer?: NodeJS.Timeout;
  private trouble?: string;

  constructor(
    private readonly home: Home,
    private readonly socketPath: () => string,
  ) {}

  join(fleet: Fleet): void {
    this.leave();
    if (!isInFleet(fleet)) return;
    this.fleet = fleet;
    void this.step(fleet, () => this.listen(fleet), FIRST_LOOK_MS);
  }

  leave(): void {
    clearTimeout(this.timer);
    this.closeGate?.();
    this.fleet = this.closeGate = this.trouble = undefined;
  }

  notices(): string[] {
    return this.trouble ? [this.trouble] : [];
  }

  private async step(fleet: Fleet, work: () => Promise<void>, thenWaitMs: number): Promise<void> {
    const trouble = await work().then(() => undefined, messageOf);
    if (this.fleet !== fleet) return;
    this.trouble = trouble;
    this.timer = setTimeout(() => void this.step(fleet, () => this.refresh(fleet), FLEET_REFRESH_MS), thenWaitMs);
  }

  private async refresh(fleet: Fleet): Promise<void> {
    await this.listen(fleet);
    rememberFleet(this.home, await readFleet(this.home, fleet));
  }

  private async listen(fleet: Fleet): Promise<void> {
    const { listen, key } = fleet;
    if (!listen || !key || this.closeGate) return;
    const close = await this.open(listen, key);
    if (this.fleet === fleet) this.closeGate = close;
    else close();
  }

  private async open(at: Endpoint, key: string): Promise<() => void> {
    // Loaded late, as TLS costs memory that a monitor outside a fleet can spare.
    const { openGate } = await import('./gate.ts');
    return openGate(at, { key, socketPath: this.socketPath }).catch((error) => {
      throw new Error(`fleet.listen: cannot listen on ${formatEndpoint(at)}: ${messageOf(error)}`);
    });
  }
}
