import type { Home } from '../../host/home.ts';
import { loadPolicy, type Policy, savedPolicy as savedSections } from '../../host/policy.ts';

export const savedPolicy = (home: Home): Policy['run'] | undefined => savedSections(home)?.run;

export const loadAndSavePolicy = async (home: Home): Promise<Policy['run']> => (await loadPolicy(home)).run;
