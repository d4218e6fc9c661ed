import type { TitleOf } from "./queries";

/** The gateway's `app slack: post_message`, at the start of a rule or after its cause, as `Slack · post_message`. */
export const nameApp = (rule: string, titleOf: TitleOf) =>
  rule.replace(/^(unattended: )?app ([a-z0-9-]+): /, (_, cause = "", id) => `${cause}${titleOf(id)} · `);
