// The API's resources, as far as the dashboard reads them. Times are RFC 3339.

/**
 * What a page is given.
 * @typedef {object} Visit
 * @property {string} app from the address, or ""
 * @property {string} id likewise
 * @property {AbortSignal} signal ends when the page is left
 */

/**
 * @template Item
 * @typedef {{ data: Item[], iterator: string | null, prevIterator: string | null, done: boolean }} Page
 */

/**
 * @typedef {object} Caller
 * @property {'operator' | 'application'} role
 * @property {Application | null} app
 * @property {('ViewEndpointSecret' | 'ManageEndpointSecret' | 'CreateAttempts' | 'ManageEndpoint')[]} capabilities
 * @property {string} version
 */

/**
 * @typedef {object} Application
 * @property {string} id
 * @property {string} name
 * @property {string | null} uid
 * @property {string} profile
 * @property {string | null} webhookUrl
 * @property {number | null} throttleRate
 * @property {Record<string, string>} metadata
 * @property {string} createdAt
 */

/**
 * @typedef {object} Lane
 * @property {'healthy' | 'failing' | 'waiting' | 'suspended' | 'paused' | 'disabled'} state
 * @property {string | null} reason
 * @property {string | null} failingSince
 * @property {string | null} resumesAt
 */

/**
 * @typedef {object} Auth
 * @property {Record<string, string | null> | null} [oauth2]
 * @property {{ certificate: string, expiresAt: string } | null} [clientCertificate]
 * @property {string | null} [caCertificates]
 */

/**
 * @typedef {object} Endpoint
 * @property {string} id
 * @property {string} url
 * @property {string} description
 * @property {string | null} uid
 * @property {string[] | null} eventTypes
 * @property {string[] | null} channels
 * @property {number | null} throttleRate
 * @property {number | null} concurrency
 * @property {string | null} profile
 * @property {boolean} ordered
 * @property {boolean} paused
 * @property {boolean} disabled
 * @property {string | null} disabledReason
 * @property {Auth | null} auth
 * @property {Lane} lane
 * @property {Record<string, string>} metadata
 * @property {string} createdAt
 */

/**
 * @typedef {object} Message
 * @property {string} id
 * @property {string} eventType
 * @property {string} timestamp
 * @property {string | null} eventId
 * @property {string | null} subject
 * @property {string | null} webhookUrl
 * @property {string | null} deliverAt
 * @property {string[] | null} channels
 * @property {string[] | null} tags
 * @property {boolean} [test]
 */

/**
 * @typedef {'success' | 'pending' | 'fail' | 'sending' | 'canceled'} Status
 * @typedef {{ statusText: Status, nextAttempt: string | null }} Progress
 * @typedef {Progress & { msg: Message, endpointId: string, url: string | null }} Delivery
 * @typedef {Progress & Omit<Endpoint, 'lane'> & { lane: Lane | null }} Destination
 */

/**
 * @typedef {object} Attempt
 * @property {string} id
 * @property {string} endpointId
 * @property {string} url
 * @property {string} timestamp
 * @property {string} outcome
 * @property {string} note
 * @property {0 | 1} triggerType 1 is by hand
 * @property {number} responseStatusCode
 * @property {number} responseDurationMs
 * @property {string} response
 */

/**
 * @typedef {object} Secrets
 * @property {string} key the newest
 * @property {{ key: string, signs: boolean, expiresAt: string | null }[]} keys oldest first
 * @property {boolean} singleSignature
 */

/**
 * @typedef {object} Task
 * @property {string} id
 * @property {'running' | 'finished' | 'failed'} status
 * @property {string} updatedAt
 * @property {{ endpointId: string, percent: number, messagesSent: number, error: string | null }} data
 */

/**
 * @typedef {object} EventType
 * @property {string} name
 * @property {string} description
 * @property {boolean} archived
 * @property {boolean} deprecated
 * @property {boolean} configured
 * @property {Record<string, { example?: object, examples?: object[] }> | null} schemas
 */

/**
 * @typedef {object} Rejected
 * @property {string} id
 * @property {string} reason
 * @property {string} timestamp
 * @property {string | null} msgId
 * @property {any} event whatever the producer wrote
 */

/**
 * @typedef {object} Profile
 * @property {string} name
 * @property {boolean} default
 * @property {string[]} envelope
 * @property {number} timeoutMs
 * @property {number} concurrency
 * @property {boolean} breaker
 * @property {number | null} disableAfterMs
 * @property {number | null} payloadRetentionMs
 * @property {{ plugin: string, summary: string, headers: string[], singleSignature: boolean, options: any }} signer
 * @property {Retry} retry
 */

/**
 * @typedef {object} Retry
 * @property {string} plugin
 * @property {{ atMs: number, waitMs: number }[]} timeline
 * @property {number | null} attempts
 * @property {number | null} lastAtMs
 * @property {string[]} givesUpOn
 * @property {string[]} disablesOn
 */

/**
 * @typedef {object} Plugin
 * @property {'queue' | 'signer' | 'retry'} kind
 * @property {string} name
 * @property {string} summary
 * @property {string} abi
 * @property {string[]} profiles
 */

/**
 * @typedef {object} Period
 * @property {string} since
 * @property {string} until
 * @property {number} published
 * @property {number} succeeded
 * @property {number} failed
 * @property {number} exhausted
 * @property {number} backlog
 * @property {number} lagMs
 * @property {Record<'p50' | 'p95' | 'p99', number | null>} durationMs
 */

export {};
