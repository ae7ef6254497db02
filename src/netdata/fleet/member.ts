import { messageOf } from '../../core/errors.ts';
import { type Endpoint, type Fleet, formatEndpoint, isInFleet } from '../../store/config/fleet.ts';
import type { Home } from '../../store/home.ts';
import { readFleet } from './read.ts';
import { FLEET_REFRESH_MS, rememberFleet } from './saved-lights.ts';
import { UPGRADE } from './tls.ts';

/** Gives our own Netdata time to start and to connect. */
const FIRST_LOOK_MS = 5000;
/** A refused machine that still runs tries again far more often, so after this long it has gone. */
const OLDER_MEMBER_LIFE_MS = 4 * FLEET_REFRESH_MS;
const MAX_OLDER_MEMBERS = 5;

/** The monitor's part in a fleet: as the parent it holds the port, and in either role it saves the machines' lights. */
export class FleetMember {
  private fleet?: Fleet;
  private closeGate?: () => void;
  private timer?: NodeJS.Timeout;
  private trouble?: string;
  /** When each address was last refused for not encrypting. */
  private readonly olderMembers = new Map<string, number>();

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
    this.olderMembers.clear();
  }

  notices(): string[] {
    for (const [address, atMs] of this.olderMembers) {
      if (performance.now() - atMs > OLDER_MEMBER_LIFE_MS) this.olderMembers.delete(address);
    }
    const refusals = Array.from(
      this.olderMembers.keys(),
      (address) =>
        `The machine at ${address} is left out of the fleet: it runs an older release, which does not encrypt. ${UPGRADE}`,
    );
    return this.trouble ? [this.trouble, ...refusals] : refusals;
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
    const onOlderMember = (address: string): void => {
      const hasRoom = this.olderMembers.has(address) || this.olderMembers.size < MAX_OLDER_MEMBERS;
      if (hasRoom) this.olderMembers.set(address, performance.now());
    };
    return openGate(at, { key, socketPath: this.socketPath, onOlderMember }).catch((error) => {
      throw new Error(`fleet.listen: cannot listen on ${formatEndpoint(at)}: ${messageOf(error)}`);
    });
  }
}
