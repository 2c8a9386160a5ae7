import { bundle } from './bundle.mjs';
import { compileValidators, definedSchemas, writeConfigTypes, writeSchemas } from './schemas.mjs';

const schemas = await definedSchemas();
writeSchemas(schemas);
writeConfigTypes(schemas);
compileValidators(schemas);
await bundle();
