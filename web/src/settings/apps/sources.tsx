import { FileJson } from "lucide-react";
import { useId, useState } from "react";
import TextArea from "react-textarea-autosize";
import type { Schemas } from "@/api/types";
import { Chip } from "@/composer/Chip";
import { formatSize } from "@/text/quantities";
import { Button } from "@/ui/Button";
import { Field, SelectField } from "@/ui/Form";
import { chooseFiles, type Picked } from "@/ui/files";
import { Problem } from "@/ui/States";

const MOST_BYTES = 1.5 * 2 ** 20; // as a JSON string, it has to fit in one request
const LISTING = "Listing its tools. This can take a minute.";

export const SOURCES = {
  openapi: {
    name: "An OpenAPI document",
    purpose: "Each operation in it becomes an action.",
    progress: "Reading the document",
  },
  base: {
    name: "A base URL",
    purpose: "For a service with no document. Each HTTP method becomes an action.",
    progress: "Adding it",
  },
  remote: {
    name: "A remote MCP server",
    purpose: "Over streamable HTTP. Each of its tools becomes an action.",
    progress: LISTING,
  },
  command: {
    name: "An MCP server in the sandbox",
    purpose: "A command that speaks MCP on stdio. Each of its tools becomes an action.",
    progress: LISTING,
  },
};

export type Source = keyof typeof SOURCES;
export type SignIn = NonNullable<Schemas["NewApi"]["sign_in"]>;
type FileProps = { file?: File; onFile: (file?: File) => void };

export function SourceFields({ source, ...document }: FileProps & { source: Source }) {
  const baseUrl = { label: "Base URL", name: "base_url", type: "url" };
  switch (source) {
    case "openapi":
      return (
        <>
          <Document {...document} />
          <Field {...baseUrl} placeholder="Only if it differs from the document’s" />
        </>
      );
    case "base":
      return (
        <>
          <Field {...baseUrl} placeholder="https://api.example.com/v1" required />
          <Guide />
        </>
      );
    case "remote":
      return <Field label="Address" name="url" type="url" placeholder="https://example.com/mcp" required />;
    case "command":
      return (
        <Field
          label="Command"
          name="command"
          placeholder="npx -y name-of-the-server"
          hint="It runs in each session’s sandbox, where the model can read it, so put no secret in it."
          maxLength={4000}
          spellCheck={false}
          autoCapitalize="off"
          required
        />
      );
  }
}

function Document({ file, onFile }: FileProps) {
  const [problem, setProblem] = useState<Error | null>(null);
  function take([first]: Picked[]) {
    if (!first) return;
    const { name, size } = first.file;
    const fault = !size
      ? `${name} is empty.`
      : size > MOST_BYTES && `${name} is over ${formatSize(MOST_BYTES)}. Give its address instead.`;
    setProblem(fault ? new Error(fault) : null);
    if (!fault) onFile(first.file);
  }
  if (file) {
    return (
      <div className="flex flex-col items-start gap-1.5">
        <p className="font-medium">Document</p>
        <ul>
          <Chip name={file.name} size={file.size} onRemove={() => onFile(undefined)} />
        </ul>
      </div>
    );
  }
  return (
    <>
      <div className="flex items-end gap-2 *:first:min-w-0 *:first:flex-1">
        <Field
          label="Document’s address"
          name="openapi_url"
          type="url"
          placeholder="https://example.com/openapi.json"
          onChange={() => setProblem(null)}
          required
        />
        <Button className="h-9!" onClick={() => chooseFiles(take, { accept: ".json,.yaml,.yml" })}>
          <FileJson /> Or a file
        </Button>
      </div>
      <Problem error={problem} />
    </>
  );
}

function Guide() {
  const id = useId();
  return (
    <div className="flex flex-col gap-1.5">
      <label htmlFor={id} className="font-medium">
        Guide for the model
      </label>
      <TextArea
        id={id}
        name="guide"
        placeholder="Its paths and what they take. Such as: GET /orders?status=open lists orders."
        minRows={2}
        maxRows={8}
        maxLength={10_000}
        className="w-full resize-none rounded-md border border-edge bg-surface px-2.5 py-2 shadow-card"
      />
    </div>
  );
}

export function SignInFields({ source }: { source: Source }) {
  const [signIn, setSignIn] = useState<SignIn>("shared");
  return (
    <>
      <SelectField
        label="Credential"
        name="sign_in"
        value={signIn}
        onChange={({ target }) => setSignIn(target.value as SignIn)}
      >
        <option value="shared">One secret for everyone, or none</option>
        <option value="token">Each member gives their own token</option>
        {source !== "base" && <option value="oauth">Each member signs in (OAuth)</option>}
      </SelectField>
      {signIn === "shared" && (
        <Field
          label="Secret"
          name="secret"
          type="password"
          autoComplete="new-password"
          placeholder="Optional"
          hint={
            source === "remote"
              ? "With none, a server that asks for OAuth is set up for it."
              : "It is stored encrypted, and never shown again."
          }
        />
      )}
      {signIn !== "oauth" && (
        <Field
          label="Header"
          name="header"
          placeholder="Optional, such as X-Api-Key"
          hint={`The credential is its whole value. With none, it goes ${source === "openapi" ? "as the document says" : "as a bearer token"}.`}
          pattern="[A-Za-z0-9_\-]{1,64}"
          spellCheck={false}
        />
      )}
    </>
  );
}
