import clsx from "clsx";
import type { Element, ElementContent } from "hast";
import { createContext, memo, type ReactNode, use } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { Citation } from "@/knowledge/Citation";
import { citedBy } from "@/knowledge/links";
import { pathFromLink, resolvePath } from "@/output/paths";
import { Picture } from "@/output/previews/Picture";
import { useWorkspace } from "@/output/workspace";
import { CopyButton } from "@/ui/Button";
import { Code } from "./Code";

const textOf = (node: ElementContent): string =>
  "children" in node ? node.children.map(textOf).join("") : node.value;

const InLink = createContext(false);

function FileLink({ path, children }: { path: string; children: ReactNode }) {
  const { open } = useWorkspace();
  return (
    <a
      href={`?${new URLSearchParams({ file: path })}`}
      onClick={(event) => {
        if (event.metaKey || event.ctrlKey) return;
        event.preventDefault();
        open(path);
      }}
    >
      <InLink value>{children}</InLink>
    </a>
  );
}

function Link({ href = "", children }: { href?: string; children?: ReactNode }) {
  const path = pathFromLink(href, useWorkspace().folder);
  const cited = !use(InLink) && citedBy(href);
  if (cited) {
    return (
      <Citation cited={cited}>
        <InLink value>{children ?? "Source"}</InLink>
      </Citation>
    );
  }
  if (path) return <FileLink path={path}>{children}</FileLink>;
  if (use(InLink) || !/^(https?|mailto):/i.test(href)) return children;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      <InLink value>{children}</InLink>
    </a>
  );
}

/** A remote image becomes a link: fetching it would tell its host whatever the model put in its address. */
function Image({ src = "", alt = "" }: { src?: string; alt?: string }) {
  const { session, directory, folder } = useWorkspace();
  const path = (session || directory) && pathFromLink(src, folder); // it takes a sandbox to draw one
  return path ? <Picture path={path} alt={alt} /> : <Link href={src}>{alt || "Image"} (not loaded)</Link>;
}

function InlineCode({ children }: { children?: ReactNode }) {
  const { known } = useWorkspace();
  const text = String(children);
  const isFile = known.has(text) || /^(\/workspace\/|(\.\/)?(outputs|attachments)\/)[^*]*[^/*]$/.test(text);
  const path = isFile && !use(InLink) && resolvePath(text, "");
  const code = <code>{children}</code>;
  return path ? <FileLink path={path}>{code}</FileLink> : code;
}

function CodeBlock({ node }: { node?: Element }) {
  const code = node?.children[0] as Element;
  const language = /language-(\S+)/.exec(String(code.properties.className))?.[1] ?? "";
  const text = textOf(code).replace(/\n$/, "");
  return (
    <div className="group relative rounded-lg border bg-sunken">
      <pre tabIndex={0} className="overflow-x-auto rounded-lg px-3.5 py-3 font-mono text-xs/5">
        <Code text={text} language={language} />
      </pre>
      <div className="absolute top-2 right-2 flex rounded-md bg-sunken not-pointer-coarse:not-group-focus-within:not-group-hover:opacity-0">
        <CopyButton text={text} label="Copy the code" />
      </div>
    </div>
  );
}

/** All at one level, under the page's own: a model's levels follow no outline of ours. */
function Heading({ node, children }: { node?: Element; children?: ReactNode }) {
  return <h2 data-heading={node?.tagName[1]}>{children}</h2>;
}

const COMPONENTS: Components = {
  a: Link,
  img: Image,
  code: InlineCode,
  pre: CodeBlock,
  ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((level) => [`h${level}`, Heading])),
  input: ({ checked }) => <input type="checkbox" checked={checked} disabled aria-label="Done" />,
  th: ({ children, style }) =>
    children ? <th style={style}>{children}</th> : <td className="border-0 bg-sunken" />,
  table: ({ children }) => (
    <div tabIndex={0} className="overflow-x-auto rounded-lg border">
      <table>{children}</table>
    </div>
  ),
};
// One tilde is "about" far more often than it strikes text out.
const PLUGINS = [[remarkGfm, { singleTilde: false }]] satisfies Parameters<
  typeof ReactMarkdown
>[0]["remarkPlugins"];

/** HTML in the text is shown as text. */
export const Markdown = memo(function Markdown({ text, className }: { text: string; className?: string }) {
  return (
    <div className={clsx("prose", className)}>
      <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS}>
        {text}
      </ReactMarkdown>
    </div>
  );
});
