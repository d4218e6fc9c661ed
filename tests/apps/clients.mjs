// Runs in the sandbox, with no real token, and prints what each SDK made of its stand-in's answers.
import { LinearClient } from "@linear/sdk";
import { Client, collectPaginatedAPI } from "@notionhq/client";
import { Octokit } from "@octokit/rest";

const failure = (promise) => promise.then(() => ({}), (error) => error);

async function github() {
  const octokit = new Octokit({ auth: "x" });
  const { issues, repos } = octokit.rest;
  const repo = { owner: "acme", repo: "shop" };
  const limited = await failure(octokit.rest.users.getAuthenticated());
  for (const title of ["One", "Two", "Three"]) await issues.create({ ...repo, title });
  await issues.update({ ...repo, issue_number: 2, state: "closed" });
  const open = await octokit.paginate(issues.listForRepo, { ...repo, per_page: 1 });
  const file = await repos.getContent({ ...repo, path: "src/app.py" });
  return {
    limited: [limited.status, limited.response.headers["x-ratelimit-remaining"]],
    open: open.map((issue) => issue.title),
    file: atob(file.data.content),
    viewer: (await octokit.graphql("{ viewer { login } }")).viewer.login,
    missing: (await failure(issues.get({ ...repo, issue_number: 99 }))).status,
  };
}

async function linear() {
  const client = new LinearClient({ apiKey: "x" });
  const limited = await failure(client.viewer);
  const [team] = (await client.teams()).nodes;
  for (const title of ["One", "Two", "Three"]) await client.createIssue({ teamId: team.id, title });
  const done = (await team.states()).nodes.find((state) => state.type === "completed");
  const issues = await client.issues({ first: 2 });
  while (issues.pageInfo.hasNextPage) await issues.fetchNext();
  await issues.nodes[2].update({ stateId: done.id });
  await client.updateIssueBatch([issues.nodes[0].id], { priority: 1 });
  return {
    limited: limited.type,
    issues: issues.nodes.map((issue) => issue.identifier),
    state: (await (await client.issue("ENG-3")).state).name,
    missing: (await failure(client.issue("ENG-99"))).type,
  };
}

async function notion() {
  const client = new Client({ auth: "x", logLevel: "error" });
  const [page] = (await client.search({ query: "handbook" })).results; // it waits out the rate limit itself
  const children = ["Two", "Three"].map((content) => ({ paragraph: { rich_text: [{ text: { content } }] } }));
  await client.blocks.children.append({ block_id: page.id, children });
  const blocks = await collectPaginatedAPI(client.blocks.children.list, { block_id: page.id, page_size: 2 });
  const made = await client.pages.create({ parent: { page_id: page.id }, markdown: "New" });
  return {
    blocks: blocks.map((block) => block.paragraph.rich_text[0].plain_text),
    made: (await client.pages.retrieveMarkdown({ page_id: made.id })).markdown,
    missing: (await failure(client.pages.retrieve({ page_id: "0".repeat(32) }))).code,
  };
}

console.log(JSON.stringify({ github: await github(), linear: await linear(), notion: await notion() }));
