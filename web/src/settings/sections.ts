import { type ComponentType, lazy } from "react";

/** A section's code is fetched when it is first opened. `name` is what its module exports. */
function section<Name extends string>(
  id: string,
  title: string,
  name: Name,
  load: () => Promise<Record<NoInfer<Name>, ComponentType>>,
) {
  return { id, title, Body: lazy<ComponentType>(async () => ({ default: (await load())[name] })) };
}

/** Of a user's own sections, those that work where Sandbox is off for them. */
export const WITHOUT_SANDBOX = ["account", "tokens"];

export const GROUPS = [
  {
    title: "You",
    sections: [
      section("account", "Account", "Account", () => import("./Account")),
      section("notices", "Notices", "NoticeSettings", () => import("@/notices/NoticeSettings")),
      section("usage", "Your usage", "MyUsage", () => import("@/usage/Usage")),
      section("tokens", "API tokens", "Tokens", () => import("./Tokens")),
    ],
  },
  {
    title: "People",
    admin: true,
    sections: [
      section("members", "Members", "Members", () => import("./Members")),
      section("invitations", "Invitations", "Invitations", () => import("./people/Invitations")),
      section("groups", "Groups", "Groups", () => import("./Groups")),
      section("access", "Access", "Access", () => import("./people/Access")),
      section("sso", "Single sign-on", "SignOn", () => import("./people/SignOn")),
      section("sandboxes", "Sandboxes", "Sandboxes", () => import("./Sandboxes")),
    ],
  },
  {
    title: "Capabilities",
    admin: true,
    sections: [
      section("models", "Models", "Models", () => import("./Models")),
      section("instructions", "Instructions", "Instructions", () => import("./Instructions")),
      section("skills", "Skills", "Skills", () => import("./Skills")),
      section("knowledge", "Knowledge", "Knowledge", () => import("./Knowledge")),
      section("apps", "Apps", "Apps", () => import("./apps/Apps")),
      section("email", "Email", "MailSettings", () => import("@/notices/MailSettings")),
    ],
  },
  {
    title: "Governance",
    admin: true,
    sections: [
      section("all-usage", "Usage", "AllUsage", () => import("@/usage/Usage")),
      section("budgets", "Budgets", "Budgets", () => import("@/usage/Budgets")),
      section("network", "Network", "Network", () => import("./network/Network")),
      section("credentials", "Credentials", "Credentials", () => import("./Credentials")),
      section("limits", "Upload limits", "UploadLimits", () => import("./UploadLimits")),
      section("retention", "Retention", "Retention", () => import("./Retention")),
      section("audit", "Audit log", "Audit", () => import("./Audit")),
    ],
  },
];
