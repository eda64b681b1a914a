/** An answer other than 200, in the API's terms. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly type: string,
    message: string,
    readonly details?: object,
  ) {
    super(message);
  }

  get body(): object {
    return { type: "error", error: { type: this.type, message: this.message, details: this.details } };
  }
}

export function invalidRequest(message: string): ApiError {
  return new ApiError(400, "invalid_request_error", message);
}
