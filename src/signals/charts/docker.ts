import { sumOf } from '../../core/lists.ts';
import { HOUR_MS, SECOND_MS } from '../../core/units.ts';
import { percent } from '../gauges.ts';
import type { ChartEntry } from './entry.ts';

export const DOCKER_CHARTS = {
  docker_memory: {
    family: 'docker',
    title: "Containers' share of the Docker VM's memory",
    units: '% of the VM',
    dimensions: {
      used: ({ readings: { docker }, containers }) => {
        const usedBytes = sumOf(containers, ({ bytes }) => bytes);
        return docker && (containers.length === 0 ? 0 : percent(usedBytes, docker.vmBytes));
      },
    },
  },
  docker_restarts: {
    family: 'docker',
    title: 'Time since a container last restarted, up to an hour',
    units: 'seconds',
    dimensions: {
      quiet: ({ at, readings, containers }) => {
        const lastAt = Math.max(at - HOUR_MS, ...containers.flatMap(({ restartedAt }) => restartedAt.slice(-1)));
        return readings.docker && (at - lastAt) / SECOND_MS;
      },
    },
  },
} satisfies Record<string, ChartEntry>;
