/** The client has ended, or cannot do what was asked. */
export class ClientError extends Error {
  name = "ClientError";
}

/** A host turned the client away for good. `code` is one of the protocol's refusals. */
export class Refused extends ClientError {
  name = "Refused";

  /**
   * @param {string} code
   * @param {string} reason
   */
  constructor(code, reason) {
    super(reason);
    this.code = code;
  }
}

/** The match declined a request. The client plays on. */
export class Rejected extends Error {
  name = "Rejected";
}
