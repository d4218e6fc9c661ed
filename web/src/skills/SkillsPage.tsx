import { useQuery } from "@tanstack/react-query";
import { Import, Plus, SearchX } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { useUser } from "@/entry/account";
import { Page } from "@/shell/Page";
import { Button } from "@/ui/Button";
import { DropZone } from "@/ui/DropZone";
import { SearchField } from "@/ui/Form";
import { readDropped } from "@/ui/files";
import { List } from "@/ui/List";
import { Empty, Loaded } from "@/ui/States";
import { matches } from "@/ui/search";
import { ImportDialog, useImport } from "./ImportDialog";
import { type Skill, skillsQuery } from "./queries";
import { SkillRow } from "./SkillRow";
import { NEW_SKILL, useUnsaved } from "./unsaved";

export default function SkillsPage() {
  const skills = useQuery(skillsQuery);
  const [search, setSearch] = useState("");
  const [open, setOpen] = useState(false);
  const importing = useImport();
  const begun = useUnsaved(NEW_SKILL).length > 0;
  return (
    <Page title="Skills">
      <div className="flex flex-wrap gap-2 max-sm:*:grow">
        <SearchField
          label="Search Skills"
          value={search}
          onSearch={setSearch}
          className="flex-1 max-sm:basis-full"
        />
        <Button onClick={() => setOpen(true)}>
          <Import /> Import
        </Button>
        <Button asChild look="primary">
          <Link href={`/skills/${NEW_SKILL}`}>
            <Plus /> {begun ? "Continue your new Skill" : "New Skill"}
          </Link>
        </Button>
      </div>
      <p className="text-xs text-faint">
        A Skill teaches Quor a method. It reads one when the job calls for it, or when you pick it with + in a
        message.
      </p>
      <Loaded query={skills}>{(all) => <Sections skills={all} search={search.trim()} />}</Loaded>
      {open && (
        <ImportDialog
          importing={importing}
          onClose={() => {
            setOpen(false);
            if (!importing.isPending) importing.reset();
          }}
        />
      )}
      <DropZone
        title="Drop to import"
        note="A ZIP, a .skill file, a SKILL.md or a folder"
        onDrop={async (items) => {
          importing.mutate({ source: await readDropped(items) });
          setOpen(true);
        }}
      />
    </Page>
  );
}

function Sections({ skills, search }: { skills: Skill[]; search: string }) {
  const user = useUser();
  const found = skills.filter((each) => matches(search, `${each.name} ${each.description} ${each.author}`));
  if (search && !found.length) return <Empty icon={SearchX} title={`No Skill matches “${search}”`} />;
  const sectionOf = (skill: Skill) =>
    skill.built_in ? "Built in" : skill.owner_id === user.id ? "Yours" : "Shared with you";
  return ["Yours", "Shared with you", "Built in"].map((title) => {
    const listed = found.filter((skill) => sectionOf(skill) === title);
    if (!listed.length && (search || title !== "Yours")) return null;
    return (
      <section key={title} aria-label={title} className="mt-3">
        <h2 className="mb-2 font-medium">{title}</h2>
        {listed.length ? (
          <List>
            {listed.map((skill) => (
              <SkillRow key={skill.id} skill={skill} />
            ))}
          </List>
        ) : (
          <p className="rounded-lg border border-dashed border-edge px-6 py-6 text-center text-balance text-muted">
            None yet. Write down how you want a job done, or drop a published Skill here.
          </p>
        )}
      </section>
    );
  });
}
