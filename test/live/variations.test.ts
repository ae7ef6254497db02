// The scenarios on other machines and at other speeds. They need nothing live, but take a core for most of a minute.

import { testScenarios } from '../scenarios/parts.ts';
import { variations } from '../scenarios/variations.ts';

testScenarios(variations);
