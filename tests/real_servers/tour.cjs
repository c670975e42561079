// Uses every feature of server-everything through the official SDK's client, and prints all that it gets as JSON.
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const types = require("@modelcontextprotocol/sdk/types.js");

const ARGUMENTS = {
  echo: { message: "é\n😀" },
  "get-sum": { a: 1, b: 2.5 },
  "get-annotated-message": { messageType: "error", includeImage: true },
  "get-structured-content": { location: "Chicago" },
  "gzip-file-as-resource": { data: "data:text/plain,hello", outputType: "resource" },
  "trigger-long-running-operation": { duration: 0.3, steps: 3 },
  "trigger-sampling-request": { prompt: "hi" },
  "trigger-url-elicitation": { url: "https://example.com/", elicitationId: "one" },
  "simulate-research-query": { topic: "notes" },
};

(async () => {
  const [command, ...args] = process.argv.slice(2);
  const capabilities = { roots: { listChanged: true }, sampling: {}, elicitation: { form: {}, url: {} } };
  const client = new Client({ name: "test", version: "1" }, { capabilities });
  const seen = {};
  const note = async (name, answer) => (seen[name] = await answer.catch((error) => `failed: ${error.message}`));
  const answer = (schema, result) =>
    client.setRequestHandler(schema, (request) => {
      seen[request.method] = request.params ?? {};
      return result;
    });
  const next = (schema) => new Promise((resolve) => client.setNotificationHandler(schema, resolve));
  answer(types.ListRootsRequestSchema, { roots: [{ uri: "file:///notes", name: "notes" }] });
  answer(types.CreateMessageRequestSchema, { model: "m", role: "assistant", content: { type: "text", text: "hello" } });
  answer(types.ElicitRequestSchema, { action: "decline" });

  // It logs once it has the roots, by when it has added the tools that depend on the client.
  const ready = next(types.LoggingMessageNotificationSchema);
  await client.connect(new StdioClientTransport({ command, args, stderr: "ignore" }));
  await note("log", ready);
  seen.greeting = [client.getServerVersion(), client.getServerCapabilities(), client.getInstructions()];
  await note("ping", client.ping());
  await note("level", client.setLoggingLevel("debug"));
  await note("templates", client.listResourceTemplates());
  const { resources } = await note("resources", client.listResources());
  for (const uri of [...resources.map((resource) => resource.uri), "demo://resource/dynamic/text/1", "demo://none"]) {
    await note(uri, client.readResource({ uri }));
  }
  const given = { city: "Oslo", department: "Sales", name: "Eve", resourceType: "Text", resourceId: "1" };
  for (const { name } of (await note("prompts", client.listPrompts())).prompts) {
    await note(name, client.getPrompt({ name, arguments: given }));
  }
  const ref = { type: "ref/prompt", name: "completable-prompt" };
  await note("completion", client.complete({ ref, argument: { name: "department", value: "E" } }));
  await note("subscription", client.subscribeResource({ uri: resources[0].uri }));
  const update = next(types.ResourceUpdatedNotificationSchema);

  // The SDK's own handler loses a step that arrives together with the reply.
  seen.progress = [];
  client.setNotificationHandler(types.ProgressNotificationSchema, ({ params }) => seen.progress.push(params));
  for (const { name, execution } of (await note("tools", client.listTools())).tools) {
    const call = { name, arguments: ARGUMENTS[name] ?? {}, _meta: { progressToken: name } };
    if (execution?.taskSupport !== "required") {
      await note(name, client.callTool(call));
      continue;
    }
    for await (const step of client.experimental.tasks.callToolStream(call)) {
      seen[name] = step.result?.content ?? step.type;
    }
  }
  await note("update", update);
  await note("unsubscription", client.unsubscribeResource({ uri: resources[0].uri }));
  const long = { name: "trigger-long-running-operation", arguments: { duration: 30, steps: 1 } };
  await note("cancellation", client.callTool(long, undefined, { signal: AbortSignal.timeout(100) }));
  await note("afterwards", client.ping());

  // The two runs differ in the time of day, which some blobs hold too.
  const readable = (key, value) => (key === "blob" ? Buffer.from(value, "base64").toString("latin1") : value);
  console.log(JSON.stringify(seen, readable).replace(/\d+:\d\d:\d\d(\s[AP]M)?/g, "TIME"));
  await client.close();
})();
