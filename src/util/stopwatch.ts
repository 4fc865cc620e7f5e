/** These names are published as metric labels. */
export type Stage = 'fetching' | 'finding lines' | 'reading' | 'choosing' | 'confidence' | 'storing';
export type StageSeconds = Partial<Record<Stage, number>>;

/** Accumulates the time that one page spends in each stage. */
export class Stopwatch {
  readonly seconds: StageSeconds = {};
  private lapStartTime = performance.now();

  /** Adds the time since the last lap to `stage`. Without a stage, that time is discarded. */
  lap(stage?: Stage): void {
    const now = performance.now();
    if (stage) this.add({ [stage]: (now - this.lapStartTime) / 1000 });
    this.lapStartTime = now;
  }

  add(stageSeconds: StageSeconds): void {
    for (const [stage, time] of Object.entries(stageSeconds) as [Stage, number][])
      this.seconds[stage] = (this.seconds[stage] ?? 0) + time;
  }
}
