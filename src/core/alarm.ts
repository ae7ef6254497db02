/** A sleep that can be cut short. With an `AbortSignal`, sleeping was a tenth of what a calm tick costs. */
export class Alarm {
  private hasRung = false;
  private wake?: () => void;

  /** Ends the sleep, or else the next one. */
  ring(): void {
    this.hasRung = true;
    this.wake?.();
  }

  async sleep(ms: number): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      this.wake = resolve;
      timer = setTimeout(resolve, this.hasRung ? 0 : ms);
    });
    clearTimeout(timer);
    this.hasRung = false;
  }
}
