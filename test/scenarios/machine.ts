// Turns a case into trace snapshots, through a small model of how each OS answers memory demand.
export const MiB = 2 ** 20;
export const GiB = 2 ** 30;
const EPOCH = 1767225600000;
const WARM_UP = 900;

export const mac = (ramGiB, cores, more) => ({ os: 'darwin', ramGiB, cores, desktop: true, ...more });
export const linux = (ramGiB, cores, more) => ({ os: 'linux', ramGiB, cores, swapGiB: 0, ...more });

/** An agent session, as a group of `count` processes. */
export const session = (id, more) => ({
  id,
  name: '2.1.92',
  kind: 'agent',
  client: 'claude',
  parent: 'shell',
  mib: 420,
  cpu: 0.04,
  ...more,
});

/** A curve is a number, a function of seconds, or [seconds, value] points joined by lines. */
export function valueAt(curve, t) {
  if (typeof curve === 'function') return curve(t);
  if (!Array.isArray(curve)) return curve;
  const next = curve.findIndex(([at]) => at > t);
  if (next === 0) return curve[0][1];
  if (next < 0) return curve.at(-1)[1];
  const [[t0, v0], [t1, v1]] = [curve[next - 1], curve[next]];
  return v0 + ((v1 - v0) * (t - t0)) / (t1 - t0);
}

function everydayGroups({ os, ramGiB, desktop }) {
  const scale = Math.min(2, ramGiB / 16);
  const app = (id, name, kind, mib, helpers, helperMib) => [
    { id, name, kind, mib: mib * scale, cpu: 0.03 },
    {
      id: `${id}-helpers`,
      name: `${name} Helper`,
      kind,
      parent: id,
      count: helpers,
      mib: helperMib * scale,
      cpu: 0.01,
    },
  ];
  return [
    {
      id: 'system',
      name: os === 'darwin' ? 'WindowServer' : 'systemd-journal',
      kind: 'system',
      uid: 0,
      mib: 300 * scale,
      cpu: 0.1,
    },
    { id: 'terminal', name: desktop ? 'iTerm2' : 'tmux: server', kind: 'terminal', mib: desktop ? 180 : 8, cpu: 0.02 },
    { id: 'shell', name: 'zsh', kind: 'shell', parent: 'terminal', mib: 4, cpu: 0 },
    session('main'),
    { id: 'main-mcp', name: 'node', kind: 'mcp', parent: 'main', owner: 'main', count: 2, mib: 70, cpu: 0 },
    ...(desktop ? app('browser', 'Chrome', 'browser', 450, 8, 330) : []),
    ...(desktop ? app('editor', 'Code', 'editor', 250, 3, 380) : []),
    ...(desktop ? app('chat', 'Slack', 'app', 150, 2, 240) : []),
  ];
}

// macOS compresses first and swaps last, so "used" saturates near 85% while demand keeps rising.
function darwinMemory(machine, demand, wired) {
  const ram = machine.ramGiB * GiB;
  const pageable = ram - wired;
  const over = Math.max(0, demand - (pageable - Math.min(0.22 * ram, 0.4 * pageable)));
  const compressed = Math.min(over, 0.6 * pageable);
  const swapped = over - compressed;
  const used =
    wired + demand - over + 0.07 * pageable * (compressed / (0.6 * pageable)) + Math.min(swapped, 0.015 * ram);
  const pressureLevel = swapped > 0.3 * ram ? 4 : compressed > 0.5 * pageable ? 2 : 1;
  return {
    used,
    swapped,
    harmed: swapped > 0.1 * ram,
    fields: { wiredBytes: wired, compressedBytes: compressed, pressureLevel },
  };
}

function linuxMemory(machine, demand) {
  const ram = machine.ramGiB * GiB;
  const swapped = Math.min(machine.swapGiB * GiB, Math.max(0, demand - 0.94 * ram));
  const used = Math.min(ram, demand - swapped);
  const stall = Math.min(0.6, Math.max(0, (used / ram - 0.93) * 4) + (2 * swapped) / ram);
  return { used, swapped, stall, harmed: used > 0.97 * ram || swapped > 0.1 * ram, fields: {} };
}

/** The further tables, before the groups take their part. `unseen` and `closed` are held by no process in sight. */
function tablesAt({ tables = {} }, t) {
  const limitOf = ({ max, unseen = 200, closed = 0 }) => ({
    max,
    used: Math.floor(valueAt(unseen, t) + valueAt(closed, t)),
    closed: Math.floor(valueAt(closed, t)),
  });
  return Object.fromEntries(Object.entries(tables).map(([table, shape]) => [table, limitOf(shape)]));
}

function seededRandom(seed) {
  let state = (seed * 2654435761) >>> 0;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

const inodesAt = ({ inodes, totalInodes = 2 ** 20 }, t) =>
  inodes === undefined ? {} : { totalInodes, freeInodes: Math.max(0, totalInodes - Math.floor(valueAt(inodes, t))) };

/** `sharedGiB` is shared memory that lies on no volume. */
function volumesAt({ volumes: all, sharedGiB = 0 }, t) {
  const volumes = all?.map(({ mount, inMemory, totalGiB, usedGiB = 0, ...rest }) => ({
    mount,
    inMemory,
    totalBytes: totalGiB * GiB,
    freeBytes: Math.max(0, Math.round((totalGiB - valueAt(usedGiB, t)) * GiB)),
    ...inodesAt(rest, t),
  }));
  const held = (volumes ?? []).map((v) => (v.inMemory ? v.totalBytes - v.freeBytes : 0));
  return { volumes, sharedBytes: held.reduce((sum, bytes) => sum + bytes, valueAt(sharedGiB, t) * GiB) };
}

/** Groups without members yet. V8 reads objects of one shape several times faster. */
function withSameKeys(groups) {
  const keys = [...new Set(groups.flatMap(Object.keys))].sort();
  return groups.map((group) =>
    Object.fromEntries([['members', []], ['made', 0], ['lastPid'], ...keys.map((key) => [key, group[key]])]),
  );
}

/** Yields { t, snapshot, groupOf } until the machine is harmed or the case ends. `groupOf` maps every PID so far to its group id. */
export function* play(scenario, seed = 1) {
  const { machine, seconds, every = 10, disk = {}, docker, files, paging = 1, survives } = scenario;
  const random = seededRandom(seed);
  const groups = withSameKeys([...everydayGroups(machine), ...(scenario.groups ?? [])]);
  const byId = new Map(groups.map((g) => [g.id, g]));
  const groupOf = new Map();
  const ram = machine.ramGiB * GiB;
  const darwin = machine.os === 'darwin';
  const uid = darwin ? 501 : 1000;
  const totals = { busy: 50000, swapIn: 3 * GiB, swapOut: 5 * GiB, stall: 12, swapped: undefined };
  let nextPid = 300 + Math.floor(random() * 9000);
  const pidIn = (id, n) => {
    const group = byId.get(id);
    return group?.members.length ? group.members[n % group.members.length].pid : group?.lastPid;
  };

  for (let t = -WARM_UP; t <= seconds; t += every) {
    const at = EPOCH + t * 1000;
    const [processes, sessions] = [[], []];
    let [demand, pinned, cores, ptys] = [
      0.06 * ram + valueAt(scenario.unseenMib ?? 0, t) * MiB,
      0,
      0.03 * machine.cores + valueAt(scenario.unseenCpu ?? 0, t),
      12,
    ];
    const tables = tablesAt(scenario, t);
    for (const g of groups) {
      const count = t >= (g.until ?? Infinity) ? 0 : Math.floor(valueAt(g.count ?? 1, t));
      g.members = g.members.filter((p) => t < p.dies).slice(0, count);
      while (g.members.length < count) {
        nextPid += 1 + Math.floor(random() * 2);
        const pid = nextPid;
        g.lastPid = pid;
        const born = t === -WARM_UP && !g.lives ? t - 20000 + groups.indexOf(g) * 60 : t;
        const dies = g.lives ? t + g.lives * (0.5 + random()) : Infinity;
        g.members.push({
          pid,
          born,
          dies,
          cpu: 0,
          ioMib: 0,
          drift: 0,
          ppid: pidIn(g.parent, g.made),
          owner: pidIn(g.owner, g.made),
        });
        g.made += 1;
        groupOf.set(pid, g.id);
      }
      if (count === 0) continue;
      const [load, ioMib, held] = [
        valueAt(g.cpu ?? 0, t),
        valueAt(g.ioMib ?? 0, t),
        g.ptys && Math.floor(valueAt(g.ptys, t)),
      ];
      const holds = Object.entries(g.holds ?? {}).map(([table, curve]) => [table, Math.floor(valueAt(curve, t))]);
      const parents = byId.get(g.parent)?.members;
      for (const p of g.members) {
        p.drift = 0.98 * p.drift + (random() - 0.5) * 0.02;
        const memoryBytes = Math.round(
          valueAt(g.mib ?? 2, g.byAge ? t - p.born : t) * MiB * (1 + (g.wired ? 0 : p.drift)),
        );
        const cpu = load * (0.96 + 0.04 * random());
        if (p.born < t) p.cpu += cpu * every;
        if (p.born < t) p.ioMib += ioMib * every;
        cores += cpu;
        ptys += held ?? 0;
        if (g.wired) pinned += memoryBytes;
        else demand += memoryBytes;
        const reading = {
          pid: p.pid,
          ppid: parents?.some((m) => m.pid === p.ppid) ? p.ppid : 1,
          uid: g.uid ?? uid,
          startedAt: EPOCH + p.born * 1000,
          name: g.name,
          cpuSeconds: Math.round(p.cpu * 100) / 100,
          memoryBytes,
          kind: g.kind,
          tool: g.tool,
          owner: p.owner,
          zombie: g.zombie,
          ptys: held,
          detached: g.detached,
          isWorker: g.isWorker,
          script: g.script,
          pgid: g.leadsGroup ? p.pid : undefined,
          listens: g.listens,
          ioBytes: g.ioMib === undefined ? undefined : Math.round(p.ioMib * MiB),
        };
        for (const [table, used] of holds) {
          tables[table].used += used;
          reading[table] = used;
        }
        processes.push(reading);
        const activeAt = Math.max(p.born, Math.min(t, g.idleSince ?? t));
        if (g.client) sessions.push({ pid: p.pid, client: g.client, lastActiveAt: EPOCH + activeAt * 1000 });
      }
    }

    const { volumes, sharedBytes } = volumesAt(scenario, t);
    demand += sharedBytes;
    const wired = pinned + valueAt(machine.wiredGiB ?? Math.min(4, 0.13 * machine.ramGiB), t) * GiB;
    const memory = darwin ? darwinMemory(machine, demand, wired) : linuxMemory(machine, demand);
    const swapIn = Math.min(200, (150 * paging * memory.swapped) / ram) * MiB * every * (0.5 + random());
    const blip = random() < 0.01 && (darwin || machine.swapGiB) ? 20 * MiB : 0;
    totals.swapIn += swapIn + blip;
    totals.swapOut += swapIn + Math.max(0, memory.swapped - (totals.swapped ?? memory.swapped));
    totals.swapped = memory.swapped;
    totals.busy += Math.min(machine.cores, cores) * every;
    totals.stall += ((memory.stall ?? 0) + valueAt(scenario.ioStall ?? 0, t)) * every;
    const written = (files ?? []).map((f) => ({
      path: f.path,
      bytes: Math.round(valueAt(f.gib, t) * GiB),
      writer: pidIn(f.writer, 0),
      deleted: f.deleted,
    }));
    const freeBytes = Math.round(valueAt(disk.freeGiB ?? 160, t) * GiB - written.reduce((sum, f) => sum + f.bytes, 0));
    const limits = {
      processes: {
        used: (machine.desktop ? 420 : 20) + processes.length,
        max: machine.maxProcesses ?? (darwin ? 2666 : 63000),
      },
      ptys: { used: ptys, max: darwin ? 511 : 4096 },
      ...tables,
    };
    const rounded = (fields) =>
      Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, Math.round(value)]));
    const snapshot = {
      v: 1,
      at,
      host: { os: machine.os, cores: machine.cores, ramBytes: ram, uid },
      cpu: {
        busySeconds: Number(totals.busy.toFixed(2)),
        load1: Number((cores + valueAt(scenario.extraLoad ?? 0, t)).toFixed(2)),
      },
      memory: {
        ...rounded({
          usedBytes: memory.used,
          availableBytes: ram - memory.used,
          ...memory.fields,
          swapInBytes: totals.swapIn,
          swapOutBytes: totals.swapOut,
          swapUsedBytes: memory.swapped + (machine.oldSwapGiB ?? 0) * GiB,
        }),
        sharedBytes: darwin ? undefined : sharedBytes,
        stallSeconds: darwin ? undefined : Number(totals.stall.toFixed(3)),
      },
      disk: { totalBytes: (disk.totalGiB ?? 460) * GiB, freeBytes: Math.max(0, freeBytes), ...inodesAt(disk, t) },
      volumes,
      limits,
      processes,
      sessions,
      files: written,
      docker: docker && {
        vmBytes: docker.vmGiB * GiB,
        containers: docker.containers.flatMap((c) =>
          Array.from({ length: Math.floor(valueAt(c.count ?? 1, t)) }, (_, n) => ({
            name: c.count ? `${c.name}_${n}` : c.name,
            image: c.name,
            memoryBytes: Math.round(valueAt(c.mib, t) * MiB),
            cpuSeconds: (c.cpu ?? 0) * (t + WARM_UP),
            restarts: Math.floor(valueAt(c.restarts ?? 0, t)),
          })),
        ),
      },
    };
    yield { t, snapshot, groupOf };
    const exhausted = Object.values(limits).some(({ used, max }) => used >= max);
    const isFull = [snapshot.disk, ...(volumes ?? [])].some((v) => v.freeBytes === 0 || v.freeInodes === 0);
    if (!survives && (memory.harmed || freeBytes < GiB || exhausted || isFull)) return;
  }
}
