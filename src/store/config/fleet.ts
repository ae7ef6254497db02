// The `fleet` section of config.yaml.
import { hostname } from 'node:os';
import * as z from 'zod/mini';

const FLEET_PORT = 19998;
export const MACHINE_NAME_LIMIT = 63;
const MACHINE_NAME = new RegExp(`^[\\w.-]{1,${MACHINE_NAME_LIMIT}}$`);

export interface Endpoint {
  host: string;
  port: number;
}

/** `host`, `host:port`, `[v6]:port`, or a port alone, which is on loopback. */
function parseEndpoint(text: string): Endpoint | undefined {
  const [, host, port = FLEET_PORT] =
    /^(\[[\da-f:]+\]|[\w.-]+)(?::(\d+))?$/i.exec(/^\d+$/.test(text) ? `127.0.0.1:${text}` : text) ?? [];
  return host && Number(port) >= 1 && Number(port) <= 65535
    ? { host: host.replace(/[[\]]/g, ''), port: Number(port) }
    : undefined;
}

export const formatEndpoint = ({ host, port }: Endpoint): string =>
  `${host.includes(':') ? `[${host}]` : host}:${port}`;

const error = `use a host and a port, such as studio.local:${FLEET_PORT}`;
const endpoint = z.pipe(
  z
    .union([z.string(), z.number()], { error })
    .check(z.refine((value) => Boolean(parseEndpoint(String(value))), { error })),
  z.transform((value) => parseEndpoint(String(value)) as Endpoint),
);

export const fleetSchema = z
  .strictObject({
    /** The secret that the machines share. A random UUID is too long to guess. */
    key: z.optional(
      z.string().check(z.regex(/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i, 'use a UUID, such as uuidgen prints')),
    ),
    /** Streams this machine there. */
    parent: z.optional(endpoint),
    /** Makes this machine a parent. */
    listen: z.optional(endpoint),
    /** In place of the host name. */
    name: z.optional(
      z.string().check(z.regex(MACHINE_NAME, `use up to ${MACHINE_NAME_LIMIT} letters, digits, dots, - and _`)),
    ),
  })
  .check(
    z.refine(({ key, parent, listen }) => Boolean(key) || !(parent || listen), {
      error: 'add a key: one UUID, such as uuidgen prints, the same on every machine',
    }),
  );

export type Fleet = z.output<typeof fleetSchema>;

export const isInFleet = ({ parent, listen }: Fleet): boolean => Boolean(parent || listen);

export const ownName = ({ name }: Fleet): string =>
  name ??
  hostname()
    .replace(/[^\w.-]/g, '_')
    .slice(0, MACHINE_NAME_LIMIT);
