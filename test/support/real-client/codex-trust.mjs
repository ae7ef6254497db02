// Prints what Codex's `/hooks` would add to its config.toml. Takes the path of Codex.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

const server = spawn(process.argv[2], ['app-server'], { stdio: ['pipe', 'pipe', 'ignore'] });
server.stdin.write('{"id":1,"method":"initialize","params":{"clientInfo":{"name":"test","version":"1"}}}\n');
server.stdin.write('{"id":2,"method":"hooks/list","params":{}}\n');
for await (const line of createInterface({ input: server.stdout })) {
  const { id, result } = JSON.parse(line);
  if (id !== 2) continue;
  for (const { key, currentHash } of result.data[0].hooks)
    console.log(`[hooks.state."${key}"]\ntrusted_hash = "${currentHash}"`);
  server.stdin.end();
}
