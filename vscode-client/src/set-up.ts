export interface Editor {
  /** Reports a failure itself, and tells whether there is a new server. */
  build(): Promise<boolean>;
  restart(): Promise<void>;
  removeUnused(): void;
  serverStatus(): Promise<"running" | "stopped" | "missing">;
  inform(message: string): void;
}

/** One window's set-up, during which the server that it has keeps running. */
export class SetUp {
  private building: Promise<boolean> | undefined;

  constructor(private readonly editor: Editor) {}

  get isUnderWay(): boolean {
    return this.building !== undefined;
  }

  async run(): Promise<void> {
    if (this.building) return this.editor.inform("The tfls server is being set up already.");
    this.building = this.editor.build().finally(() => {
      this.building = undefined;
    });
    if (!(await this.building)) return;
    await this.editor.restart();
    this.editor.removeUnused();
  }

  // An offer cannot be taken back, so it may be answered long after it stopped being true.
  async answerOffer(answer: "set up" | "try again"): Promise<void> {
    const status = await this.editor.serverStatus();
    if (status === "running") return this.editor.inform("The tfls server is running already.");
    const wanted = this.isUnderWay || (status === "missing" && answer === "set up");
    return wanted ? this.run() : this.editor.restart();
  }
}
