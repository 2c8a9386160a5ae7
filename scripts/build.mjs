import { bundle } from './bundle.mjs';
import { compileValidators, definedSchemas, writeSchemas } from './schemas.mjs';

const schemas = await definedSchemas();
writeSchemas(schemas);
compileValidators(Object.keys(schemas));
await bundle();
