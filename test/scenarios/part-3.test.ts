import { testPart } from './parts.ts';

testPart(3);
