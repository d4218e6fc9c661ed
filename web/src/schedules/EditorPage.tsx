import { useMutation, useQuery } from "@tanstack/react-query";
import { useId, useRef, useState } from "react";
import { useLocation, useSearchParams } from "wouter";
import { refresh } from "@/api/cache";
import { answer, api, inSession } from "@/api/client";
import { modelName, useModels } from "@/models/queries";
import { nameOf } from "@/output/paths";
import { Section } from "@/settings/Section";
import { Page } from "@/shell/Page";
import { SubmitOrCancel } from "@/ui/Dialog";
import { Field, Form, SelectField } from "@/ui/Form";
import { postFiles } from "@/ui/files";
import { Loaded, Problem } from "@/ui/States";
import { Grants } from "./Grants";
import { type Attached, Inputs } from "./Inputs";
import { inSchedule, type Plan, SCHEDULE_ROUTE, type Schedule } from "./queries";
import { NEW_DIRECTORY, Results } from "./Results";
import { When } from "./When";
import { ownZone } from "./wording";

type Start = { plan: Plan; files: Attached[]; saved?: Schedule };

async function startFrom(id: string | undefined, session: string | null): Promise<Start> {
  if (id) {
    const saved = await answer(api.GET(SCHEDULE_ROUTE, inSchedule(id)));
    return { plan: saved, files: saved.files, saved };
  }
  const plan: Plan = {
    ...{ name: "", prompt: "", cron: "0 9 * * 1-5", timezone: ownZone(), notify: "always" },
    ...{
      skills: [],
      apps: [],
      grants: [],
      model: null,
      network_mode: null,
      directory_id: null,
      share_id: null,
    },
  };
  if (!session) return { plan, files: [] };
  const { attachments, ...draft } = await answer(
    api.GET("/api/sessions/{session_id}/schedule-draft", inSession(session)),
  );
  return {
    plan: { ...plan, ...draft },
    files: attachments.map((each) => ({ ...each, name: nameOf(each.path) })),
  };
}

/** For a new schedule, from scratch or from the session in the address, and for changing one. */
export default function EditorPage({ id }: { id?: string }) {
  const session = useSearchParams()[0].get("session");
  const start = useQuery({
    queryKey: ["schedule-start", id, session],
    queryFn: () => startFrom(id, session),
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
  });
  return (
    <Page title={id ? "Edit schedule" : "New schedule"} under={{ title: "Schedules", href: "/schedules" }}>
      <Loaded query={start}>{(start) => <Editor start={start} session={session} />}</Loaded>
    </Page>
  );
}

function Editor({ start, session }: { start: Start; session: string | null }) {
  const [, navigate] = useLocation();
  const [plan, setPlan] = useState(start.plan);
  const [files, setFiles] = useState(start.files);
  const change = (change: Partial<Plan>) => setPlan((plan) => ({ ...plan, ...change }));
  const models = useModels().data?.filter(({ source }) => source !== "detected");
  const promptId = useId();
  // Saving takes several requests. After a failure, the next try goes on from what was made.
  const saved = useRef(start.saved);
  const save = useMutation({
    async mutationFn() {
      const body = { ...plan };
      if (body.directory_id === NEW_DIRECTORY) {
        body.directory_id = (await answer(api.POST("/api/directories", { body: { name: plan.name } }))).id;
        change({ directory_id: body.directory_id });
        refresh("directories");
      }
      const source = {
        session_id: session,
        attachment_ids: files.flatMap(({ id }) => id ?? []),
        paused: true,
      };
      saved.current = await answer(
        saved.current
          ? api.PUT(SCHEDULE_ROUTE, { ...inSchedule(saved.current.id), body })
          : api.POST("/api/schedules", { body: { ...body, ...source } }),
      );
      await saveFiles(saved.current, files);
      if (!start.saved) await answer(api.POST(`${SCHEDULE_ROUTE}/resume`, inSchedule(saved.current.id)));
      await refresh("schedules");
      return saved.current;
    },
    meta: { inline: true },
    onSuccess: ({ id }) => navigate(`/schedules/${id}`, { replace: true }),
  });
  return (
    <Form className="gap-8!" onSubmit={() => save.mutate()}>
      <Section
        title="What"
        lead={
          session
            ? "This is taken from the session. Make its messages into one request that stands by itself."
            : "Each run is a new session, and nobody will be there to answer questions."
        }
      >
        <div className="grid gap-3 sm:grid-cols-[2fr_1fr]">
          <Field
            label="Name"
            value={plan.name}
            onChange={({ target }) => change({ name: target.value })}
            maxLength={100}
            autoComplete="off"
            required
          />
          <SelectField
            label="Model"
            value={plan.model ?? ""}
            onChange={({ target }) => change({ model: target.value || null })}
          >
            <option value="">The default</option>
            {plan.model && !models?.some(({ id }) => id === plan.model) && <option>{plan.model}</option>}
            {models?.map((model) => (
              <option key={model.id} value={model.id}>
                {modelName(model)}
              </option>
            ))}
          </SelectField>
        </div>
        <div className="flex flex-col gap-1.5">
          <label htmlFor={promptId} className="font-medium">
            Prompt
          </label>
          <textarea
            id={promptId}
            value={plan.prompt}
            onChange={({ target }) => change({ prompt: target.value })}
            placeholder="Summarize last week’s support tickets as a one-page report, with a chart of the top causes."
            rows={5}
            required
            className="w-full rounded-md border border-edge bg-surface px-2.5 py-2 shadow-card"
          />
        </div>
        <Inputs plan={plan} files={files} onChange={change} onFiles={setFiles} />
      </Section>
      <Section title="When" lead="A time is skipped if the run before it is still at work.">
        <When cron={plan.cron} timezone={plan.timezone} onChange={change} />
      </Section>
      <Section
        title="Allowed without asking"
        lead="Anything else that needs approval is held back. You are told what it was, and can allow it and let the run go on."
      >
        <Grants plan={plan} onChange={change} />
      </Section>
      <Section
        title="Results"
        lead="In a working directory, each run sees what the last one left. A republished app keeps its link."
      >
        <Results plan={plan} onChange={change} />
      </Section>
      <div className="flex flex-col gap-2">
        <Problem error={save.error} />
        <SubmitOrCancel
          action={start.saved ? "Save" : "Create schedule"}
          busy={save.isPending}
          onClose={() => navigate(start.saved ? `/schedules/${start.saved.id}` : "/schedules")}
        />
      </div>
    </Form>
  );
}

async function saveFiles({ id: schedule_id, files: held }: Schedule, files: Attached[]) {
  for (const { id: file_id } of held.filter(({ name }) => files.every((file) => file.name !== name)))
    await answer(
      api.DELETE(`${SCHEDULE_ROUTE}/files/{file_id}`, { params: { path: { schedule_id, file_id } } }),
    );
  for (const { name, file } of files)
    if (file) await postFiles(`/api/schedules/${schedule_id}/files`, [{ path: name, file }]);
}
