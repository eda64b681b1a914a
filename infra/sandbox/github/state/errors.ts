/** A refusal that GitHub itself would give. */
export class GitHubError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly errors?: (string | Record<string, string>)[],
  ) {
    super(message);
  }
}

/** A request that breaks GitHub's published contract, or that the sandbox cannot answer truthfully. */
export class ContractViolation extends GitHubError {}

const BODY_LIMIT = 65_536;

export function found<T>(value: T | undefined, message = "Not Found"): T {
  if (value === undefined) throw new GitHubError(404, message);
  return value;
}

export function validationFailed(resource: string, field: string, message: string, code = "custom"): GitHubError {
  return new GitHubError(422, "Validation Failed", [{ resource, field, code, message }]);
}

/** The review endpoints list their errors as plain strings. */
export function unprocessable(message: string): GitHubError {
  return new GitHubError(422, "Unprocessable Entity", [message]);
}

export function checkBody(resource: string, body: string, { required = false } = {}): void {
  if (required && !body.trim()) throw validationFailed(resource, "body", "Body cannot be blank");
  if (body.length > BODY_LIMIT && [...body].length > BODY_LIMIT) {
    throw validationFailed(resource, "body", `Body is too long (maximum is ${BODY_LIMIT} characters)`);
  }
}
