// Rules without the shipped ones beneath them.
import { parseLayers } from '../../src/rules/parser/layers.ts';
import { readLayer } from '../../src/rules/parser/load.ts';

export const parseRules = (files) => parseLayers([files]).rules;

/** Each folder is laid over those before it. */
export const loadRules = (folders) => parseLayers(folders.map(readLayer)).rules;
