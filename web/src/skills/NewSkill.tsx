import { navigate } from "wouter/use-browser-location";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import { Page } from "@/shell/Page";
import { Editor } from "./Editor";
import { INSTRUCTIONS, pageOf } from "./queries";
import { NEW_SKILL } from "./unsaved";

const STARTER = `---
name: my-skill
description: What it makes, and when to use it.
---

# My Skill

## Steps

1. What to read or ask for first.
2. What to make, and in which format.
3. What to check before handing it over.

## Example

A short piece of a good result.
`;

async function create(text: string) {
  const skill = await answer(api.POST("/api/skills/from-text", { body: { text } }));
  refresh("skills");
  navigate(pageOf(skill), { replace: true });
}

export function NewSkill() {
  return (
    <Page title="New Skill" under={{ title: "Skills", href: "/skills" }}>
      <p className="text-muted">
        Quor sees only the name and the description until it chooses a Skill, so say there when to use it.
        Once it is saved, you can add files and share it.
      </p>
      <Editor id={NEW_SKILL} path={INSTRUCTIONS} saved={STARTER} onSave={create} />
    </Page>
  );
}
