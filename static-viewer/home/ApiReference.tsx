// Renders the OpenAPI document.
import type { JSX } from 'preact';
import { appendQuery, SHELL } from '../api/client.ts';
import { useApiQuery } from '../api/queries.ts';
import { Alert } from '../widgets/controls.tsx';

interface Schema {
  $ref?: string;
  type?: string | string[];
  enum?: unknown[];
  description?: string;
  default?: unknown;
  required?: string[];
  properties?: Record<string, Schema>;
  items?: Schema;
  oneOf?: Schema[];
  anyOf?: Schema[];
  allOf?: Schema[];
}

interface Content {
  description?: string;
  content?: Record<string, { schema: Schema }>;
}

interface Operation {
  summary: string;
  tags: string[];
  parameters?: { name: string; in: string; required?: boolean; schema: Schema }[];
  requestBody?: Content;
  responses: Record<string, Content>;
}

interface OpenApiDocument {
  info: { description: string };
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, Schema> };
}

export function ApiReference(): JSX.Element {
  const { data: api, error } = useApiQuery<OpenApiDocument>('/openapi.json');
  const operations = Object.entries(api?.paths ?? {}).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ ...operation, name: `${method.toUpperCase()} ${path}` })),
  );
  return (
    <main class="home reference">
      <h1>
        <a href={`${SHELL.root}/`}>Dubia</a>’s API
      </h1>
      <p>
        {api?.info.description} Programs can read all this in <a href={`${SHELL.root}/openapi.json`}>openapi.json</a>.
      </p>
      <Alert text={error?.message} />
      {[...new Set(operations.map(({ tags }) => tags[0]))].map((tag) => (
        <section key={tag}>
          <h2>{tag}</h2>
          {operations
            .filter(({ tags }) => tags[0] === tag)
            .map(({ name, ...operation }) => (
              <details key={name} class="box">
                <summary>
                  <code>{name}</code> <span class="muted">{operation.summary}</span>
                </summary>
                <h3>Example</h3>
                <pre>{formatExampleRequest(name, operation)}</pre>
                <OperationDetails operation={operation} api={api as OpenApiDocument} />
              </details>
            ))}
        </section>
      ))}
    </main>
  );
}

/** A curl command, with upper-case placeholders for the required parameters. */
function formatExampleRequest(name: string, { parameters = [], requestBody }: Operation): string {
  const [method, path] = name.split(' ');
  const requiredNames = parameters
    .filter((parameter) => parameter.in === 'query' && parameter.required)
    .map(({ name }) => name);
  const query = Object.fromEntries(requiredNames.map((parameter) => [parameter, parameter.toUpperCase()]));
  const url =
    location.origin +
    SHELL.root +
    appendQuery(
      path.replace(/\{(\w+)\}/g, (_, parameter) => parameter.toUpperCase()),
      query,
    );
  const [contentType] = Object.keys(requestBody?.content ?? {});
  const header = contentType && !contentType.includes('*') ? ` -H 'Content-Type: ${contentType}'` : '';
  return `curl ${method === 'GET' ? '' : `-X ${method} `}'${url}'${header}${contentType ? ' --data-binary @FILE' : ''}`;
}

function OperationDetails({
  operation: { parameters = [], requestBody, responses },
  api,
}: {
  operation: Operation;
  api: OpenApiDocument;
}): JSX.Element {
  const toParameterSchema = (location: string): Schema | undefined => {
    const matches = parameters.filter((parameter) => parameter.in === location);
    if (matches.length === 0) return undefined;
    return {
      properties: Object.fromEntries(matches.map(({ name, schema }) => [name, schema])),
      required: matches.flatMap(({ name, required }) => (required ? name : [])),
    };
  };
  const getJsonSchema = (part?: Content): Schema | undefined => part?.content?.['application/json']?.schema;
  const requestSections: [string, Schema | undefined][] = [
    ['Path', toParameterSchema('path')],
    ['Query', toParameterSchema('query')],
    ['Body', getJsonSchema(requestBody)],
  ];
  const responseSections = Object.entries(responses).map(
    ([status, part]) => [`${status}: ${part.description}`, getJsonSchema(part)] as const,
  );
  return (
    <>
      {[...requestSections.filter(([, schema]) => schema), ...responseSections].map(([title, schema]) => (
        <div key={title}>
          <h3>{title}</h3>
          {schema && <SchemaFields schema={schema} api={api} />}
        </div>
      ))}
    </>
  );
}

function SchemaFields({ schema, api }: { schema: Schema; api: OpenApiDocument }): JSX.Element {
  const inner = schema.$ref ? api.components.schemas[schema.$ref.replace(/.*\//, '')] : schema.items;
  if (inner) return <SchemaFields schema={inner} api={api} />;
  const parts = schema.oneOf ?? schema.anyOf ?? schema.allOf ?? [];
  return (
    <>
      {parts.map((part) => (
        <SchemaFields key={JSON.stringify(part)} schema={part} api={api} />
      ))}
      {schema.properties && (
        <ul>
          {Object.entries(schema.properties).map(([name, field]) => (
            <li key={name}>
              <code>{name}</code>{' '}
              <small>
                {[
                  field.enum?.join(' | ') ?? field.type,
                  schema.required?.includes(name) && 'required',
                  field.default !== undefined && `default ${field.default}`,
                ]
                  .filter(Boolean)
                  .join(', ')}
              </small>{' '}
              {field.description}
              <SchemaFields schema={field} api={api} />
            </li>
          ))}
        </ul>
      )}
    </>
  );
}
