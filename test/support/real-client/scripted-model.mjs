import { execSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';

/** Put into each subagent's prompt, so that its requests can be told apart. */
const SUBAGENT_TAG = /SCRIPTED-(subagent-\d+)/;

/** Serves one client's model API on loopback. Each request plays the next step of its thread. */
export async function startScriptedModel(dialect, steps) {
  const scripts = { main: [...steps] };
  const requests = [];
  const calls = [];

  function spawnCall(step) {
    const thread = `subagent-${Object.keys(scripts).length}`;
    scripts[thread] = [...(step.steps ?? [])];
    return dialect.spawn(`SCRIPTED-${thread}: do your part.`, step);
  }

  function callsOf(step, thread) {
    if (step.bash) return [dialect.bash(step)];
    if (step.tool) return [{ name: step.tool, input: step.input ?? {} }];
    if (step.subagents) return Array.from({ length: step.subagents }, () => spawnCall(step));
    return thread.startsWith('subagent') && dialect.finishSubagent ? [dialect.finishSubagent(step.text)] : [];
  }

  function threadOf(body) {
    // A request without tools, or for JSON, is the client's housekeeping, such as a title, and uses up no step.
    if (!(body.tools ?? dialect.tools?.(body))?.length || body.text?.format) return 'side';
    return SUBAGENT_TAG.exec(dialect.prompts(body).join('\n'))?.[1] ?? 'main';
  }

  function noteResults(body) {
    for (const { id, ...result } of dialect.results(body)) {
      const call = calls.find((made) => id?.endsWith(made.id));
      if (call) call.result ??= result;
    }
  }

  async function answer(request, response) {
    const text = Buffer.concat(await request.toArray()).toString();
    if (!dialect.turnPath.test(request.url) || !text.startsWith('{')) {
      response.writeHead(404, { 'content-type': 'application/json' }).end('{}');
      return;
    }
    const body = JSON.parse(text);
    const thread = threadOf(body);
    const id = `msg_${requests.push({ thread, body: text })}`;
    noteResults(body);
    const step = scripts[thread]?.shift() ?? { text: 'Done.' };
    const made = callsOf(step, thread).map((call, index) => ({ id: `call_${calls.length + index}`, thread, ...call }));
    calls.push(...made);
    if (step.before) execSync(step.before);
    await sleep(step.delayMs ?? 0);
    const reply = dialect.reply({ id, calls: made, text: step.text, body, url: request.url });
    const type = reply.startsWith('{') ? 'application/json' : 'text/event-stream';
    response.writeHead(200, { 'content-type': type }).end(reply);
  }

  const server = createServer(answer).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, requests, calls };
}
