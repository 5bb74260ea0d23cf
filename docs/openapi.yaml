openapi: 3.0.3
info:
  title: Niu Niu API
  version: '1'
  description: Judge, record, replay and audit rounds of Niu Niu. Amounts are points,
    not money.
paths:
  /api/v1/changes/:
    get:
      operationId: list_changes
      description: |-
        Everything that happened, in log order. `next` is null once you have caught up.

        Keep the `index` and `hash` of the last result, and send them back to get what is new.
      parameters:
      - in: query
        name: after
        schema:
          type: integer
          minimum: 0
          maximum: 9223372036854775807
        description: The last index that you have.
      - in: query
        name: expand
        schema:
          type: string
          enum:
          - round
        description: With `round`, each result's `round` is the whole round as it
          stands now, not its id.
      - in: query
        name: hash
        schema:
          type: string
          pattern: ^[0-9a-fA-F]{64}$
        description: The hash of that entry.
      - in: query
        name: limit
        schema:
          type: integer
          minimum: 1
          maximum: 1000
          default: 100
      - in: query
        name: source
        schema:
          type: string
        description: For a signed-in browser. A key has a source of its own.
      tags:
      - log
      security:
      - key: []
      - browser: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ChangeList'
              examples:
                Answer:
                  value:
                    next: null
                    results:
                    - index: 41
                      hash: 9f0e1c3b5a7d2e4f6081a3c5e7092b4d6f8a1c3e5072946b8d0f2a4c6e819b3d
                      kind: correction
                      round: 7
                      ref: R1001
                      id: 2
                      at: '2026-03-02T09:30:00Z'
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '401':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: No valid key or sign-in.
        '403':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Your key or role does not allow this.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '409':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: '`log_diverged`: entry `after` does not have that hash.'
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/classify/:
    post:
      operationId: classify
      description: A hand's type, and the cards that make it.
      tags:
      - rules
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ClassifyRequest'
            examples:
              ChineseNames:
                value:
                  cards: 梅花3方块8方块9黑桃J红桃K
                summary: Chinese names
              AServer'sNumbers:
                value:
                  cards:
                  - 2
                  - 20
                  - 6
                  - 26
                  - 44
                  card_codes: byte
                  rules: club
                summary: A server's numbers
        required: true
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Classification'
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '413':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The body is past 5 MB.
        '415':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The body is not JSON.
        '429':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Too many anonymous requests; see `Retry-After`.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/compare/:
    post:
      operationId: compare
      description: Who wins between the banker and one player, and which card or rule
        decides it.
      tags:
      - rules
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CompareRequest'
            examples:
              Niu1AgainstNoNiu:
                value:
                  banker: AD 2S 3C 5D KH
                  player: 4S 5S 8S 9C JH
                summary: Niu 1 against no niu
        required: true
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Duel'
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '413':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The body is past 5 MB.
        '415':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The body is not JSON.
        '429':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Too many anonymous requests; see `Retry-After`.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/corrections/:
    get:
      operationId: list_corrections
      description: Corrections, oldest first. A withdrawal mends only our record,
        so it is never owed or applied.
      parameters:
      - in: query
        name: applied
        schema:
          type: boolean
        description: '`false` gives only the entries that the game has yet to apply.'
      - in: query
        name: cursor
        schema:
          type: string
        description: Taken from `next`.
      - in: query
        name: format
        schema:
          type: string
          enum:
          - csv
          - json
        description: A CSV file has every row, unless `limit` is given.
      - in: query
        name: limit
        schema:
          type: integer
          minimum: 1
          maximum: 1000
          default: 100
      - in: query
        name: ref
        schema:
          type: string
        description: In place of `round`.
      - in: query
        name: round
        schema:
          type: integer
          minimum: 1
          maximum: 9223372036854775807
        description: A round's id.
      - in: query
        name: source
        schema:
          type: string
        description: For a signed-in browser. A key has a source of its own.
      tags:
      - corrections
      security:
      - key: []
      - browser: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CorrectionList'
              examples:
                Answer:
                  value:
                    next: null
                    results:
                    - id: 2
                      kind: top_up
                      at: '2026-03-01T12:15:00+00:00'
                      by: user:auditor
                      proposed_by: null
                      reason: The game paid bob −20, but the rules say −10.
                      owed: true
                      applied_at: null
                      applied_seats: []
                      house: '-10.00'
                      entries:
                      - seat: 2
                        player: bob
                        amount: '10.00'
                      source: default
                      round: 7
                      ref: R1001
                      applied: false
            text/csv:
              schema:
                type: string
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '401':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: No valid key or sign-in.
        '403':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Your key or role does not allow this.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/corrections/{correction_id}/applied/:
    post:
      operationId: mark_applied
      description: |-
        Say that the game has booked a correction, or one player's entry in it.

        Needs a write key or staff. Repeating it is safe.
      parameters:
      - in: path
        name: correction_id
        schema:
          type: integer
        required: true
      - in: query
        name: source
        schema:
          type: string
        description: For a signed-in browser. A key has a source of its own.
      tags:
      - corrections
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/MarkRequest'
      security:
      - key: []
      - browser: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Correction'
              examples:
                Answer:
                  value:
                    id: 2
                    kind: top_up
                    at: '2026-03-01T12:15:00+00:00'
                    by: user:auditor
                    proposed_by: null
                    reason: The game paid bob −20, but the rules say −10.
                    owed: false
                    applied_at: '2026-03-01T12:15:00+00:00'
                    applied_seats:
                    - 2
                    house: '-10.00'
                    entries:
                    - seat: 2
                      player: bob
                      amount: '10.00'
                    source: default
                    round: 7
                    ref: R1001
                    applied: true
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '401':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: No valid key or sign-in.
        '403':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Your key or role does not allow this.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '409':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It leaves the game nothing to apply.
        '413':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The body is past 5 MB.
        '415':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The body is not JSON.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/deals/:
    post:
      operationId: commit_deal
      description: Commit to a shuffle. Show the commitment to the players before
        you ask for their seeds.
      parameters:
      - in: query
        name: source
        schema:
          type: string
        description: For a signed-in browser. A key has a source of its own.
      tags:
      - deals
      security:
      - key: []
      - browser: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Deal'
              examples:
                Answer:
                  value:
                    id: 3
                    commitment: 804b06af13f41109842a29b7180b00d49fbabdd82e4bd728d339e9d8d08d298f
                    state: open
                    expires_at: '2026-03-01T13:14:00Z'
                    log_index: 41
                    round: null
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '401':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: No valid key or sign-in.
        '403':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Your key or role does not allow this.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '413':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The body is past 5 MB.
        '415':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The body is not JSON.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/deals/{deal_id}/:
    get:
      operationId: get_deal
      description: Whether a deal is open, played or expired. Only its round shows
        its seed.
      parameters:
      - in: path
        name: deal_id
        schema:
          type: integer
        required: true
      - in: query
        name: source
        schema:
          type: string
        description: For a signed-in browser. A key has a source of its own.
      tags:
      - deals
      security:
      - key: []
      - browser: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Deal'
              examples:
                Answer:
                  value:
                    id: 3
                    commitment: 804b06af13f41109842a29b7180b00d49fbabdd82e4bd728d339e9d8d08d298f
                    state: open
                    expires_at: '2026-03-01T13:14:00Z'
                    log_index: 41
                    round: null
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '401':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: No valid key or sign-in.
        '403':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Your key or role does not allow this.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/deals/{deal_id}/play/:
    post:
      operationId: play_deal
      description: 'Deal and record the round. A refused play leaves the deal open;
        after an hour: `deal_expired`.'
      parameters:
      - in: path
        name: deal_id
        schema:
          type: integer
        required: true
      - in: query
        name: source
        schema:
          type: string
        description: For a signed-in browser. A key has a source of its own.
      tags:
      - deals
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PlayRequest'
            examples:
              Request:
                value:
                  ref: R1002
                  played_at: '2026-03-01T20:15:00+08:00'
                  hands:
                  - player: alice
                    banker: true
                    client_seed: 好运
                  - player: bob
                    bet: 10
                    client_seed: 7d1f0c
        required: true
      security:
      - key: []
      - browser: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredRoundWithWarnings'
          description: 'Known: the same round was recorded before.'
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredRoundWithWarnings'
          description: Recorded.
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '401':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: No valid key or sign-in.
        '403':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Your key or role does not allow this.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '409':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The deal was played otherwise, or the ref is taken.
        '413':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The body is past 5 MB.
        '415':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The body is not JSON.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/disputes/:
    get:
      operationId: list_disputes
      description: Disputes, newest first. Players get their own.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
        description: Taken from `next`.
      - in: query
        name: format
        schema:
          type: string
          enum:
          - csv
          - json
        description: A CSV file has every row, unless `limit` is given.
      - in: query
        name: limit
        schema:
          type: integer
          minimum: 1
          maximum: 1000
          default: 100
      - in: query
        name: player
        schema:
          type: string
      - in: query
        name: ref
        schema:
          type: string
        description: In place of `round`.
      - in: query
        name: round
        schema:
          type: integer
          minimum: 1
          maximum: 9223372036854775807
        description: A round's id.
      - in: query
        name: source
        schema:
          type: string
        description: For a signed-in browser. A key has a source of its own.
      - in: query
        name: state
        schema:
          type: string
          enum:
          - awaiting_approval
          - closed
          - open
          - rejected
          - upheld
      tags:
      - disputes
      security:
      - key: []
      - browser: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DisputeList'
              examples:
                Answer:
                  value:
                    next: null
                    results:
                    - id: 3
                      source: default
                      ref: R1001
                      round: 7
                      player: bob
                      message: I bet 10 and lost 20.
                      at: '2026-03-01T20:31:00+08:00'
                      by: key:game
                      state: open
                      reason: null
                      correction: null
                      steps: []
                      status_url: http://127.0.0.1:8000/disputes/3/5f0c2a9e41d7b3866c1e0a74d92b58f3/
            text/csv:
              schema:
                type: string
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '401':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: No valid key or sign-in.
        '403':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Your key or role does not allow this.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
    post:
      operationId: open_dispute
      description: Dispute a round for a player who sat in it. Needs a write key,
        staff, or that player.
      parameters:
      - in: query
        name: source
        schema:
          type: string
        description: For a signed-in browser. A key has a source of its own.
      tags:
      - disputes
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewDisputeRequest'
            examples:
              Request:
                value:
                  round: 7
                  player: bob
                  message: I bet 10 and lost 20.
        required: true
      security:
      - key: []
      - browser: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DisputeWithWarnings'
              examples:
                Answer:
                  value:
                    id: 3
                    source: default
                    ref: R1001
                    round: 7
                    player: bob
                    message: I bet 10 and lost 20.
                    at: '2026-03-01T20:31:00+08:00'
                    by: key:game
                    state: open
                    reason: null
                    correction: null
                    steps: []
                    status_url: http://127.0.0.1:8000/disputes/3/5f0c2a9e41d7b3866c1e0a74d92b58f3/
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '401':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: No valid key or sign-in.
        '403':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Your key or role does not allow this.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '409':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The player has disputed it before, or it is withdrawn.
        '413':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The body is past 5 MB.
        '415':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The body is not JSON.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/disputes/{dispute_id}/:
    get:
      operationId: get_dispute
      description: One dispute, with every step so far.
      parameters:
      - in: path
        name: dispute_id
        schema:
          type: integer
        required: true
      - in: query
        name: source
        schema:
          type: string
        description: For a signed-in browser. A key has a source of its own.
      tags:
      - disputes
      security:
      - key: []
      - browser: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dispute'
              examples:
                Answer:
                  value:
                    id: 3
                    source: default
                    ref: R1001
                    round: 7
                    player: bob
                    message: I bet 10 and lost 20.
                    at: '2026-03-01T20:31:00+08:00'
                    by: key:game
                    state: open
                    reason: null
                    correction: null
                    steps: []
                    status_url: http://127.0.0.1:8000/disputes/3/5f0c2a9e41d7b3866c1e0a74d92b58f3/
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '401':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: No valid key or sign-in.
        '403':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Your key or role does not allow this.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/exports/rounds.{extension}:
    get:
      operationId: export_rounds
      description: |-
        The rounds that you may see, oldest first, as a file that imports again.

        CSV and JSONL are streamed. XLSX is built first, and refuses more rows than one sheet holds. The
        worker builds a large one while the request waits. After a 503, the same request finds it again.
      parameters:
      - in: query
        name: dispute
        schema:
          type: string
          enum:
          - awaiting_approval
          - closed
          - open
          - rejected
          - upheld
        description: The state of a dispute that you may see.
      - in: path
        name: extension
        schema:
          type: string
          enum:
          - csv
          - jsonl
          - xlsx
        required: true
      - in: query
        name: finding
        schema:
          type: string
          enum:
          - off_due
          - overpaid
          - still_overpaid
          - still_owed
          - underpaid
          - wrong_payout
          - wrong_tax
          - wrong_type
          - wrong_winner
        description: What is wrong with some hand; with `player`, with that player's.
      - in: query
        name: import
        schema:
          type: integer
          minimum: 1
          maximum: 9223372036854775807
        description: The import that recorded them.
      - in: query
        name: language
        schema:
          type: string
          enum:
          - en
          - zh-hans
        description: Of a table's headings, hand types and outcomes. `Accept-Language`
          never changes them.
      - in: query
        name: match
        schema:
          type: string
          enum:
          - exact
          - loose
        description: With `loose`, `player` may be a nickname, and names may be in
          another case.
      - in: query
        name: player
        schema:
          type: string
      - in: query
        name: ref
        schema:
          type: string
      - in: query
        name: result
        schema:
          type: string
          enum:
          - lost
          - won
        description: Whether `player` was due more or less than nothing. Void rounds
          are neither.
      - in: query
        name: role
        schema:
          type: string
          enum:
          - banker
          - holder
          - player
        description: The role that `player` had in the round. `holder` is either,
          but not a bettor.
      - in: query
        name: since
        schema:
          type: string
        description: Inclusive. An ISO time, or a date for that day's start in the
          source's zone.
      - in: query
        name: source
        schema:
          type: string
        description: For a signed-in browser. A key has a source of its own.
      - in: query
        name: status
        schema:
          type: string
          enum:
          - accepted
          - corrected
          - flagged
          - ok
          - partly_checked
          - standing
          - void
          - withdrawn
        description: By default, all but withdrawn. `standing` leaves out void rounds
          too.
      - in: query
        name: table
        schema:
          type: string
      - in: query
        name: type
        schema:
          type: string
          enum:
          - bomb
          - five_small
          - flush
          - full_house
          - gold
          - niu_1
          - niu_2
          - niu_3
          - niu_4
          - niu_5
          - niu_6
          - niu_7
          - niu_8
          - niu_9
          - niu_niu
          - no_niu
          - silver
          - straight
          - straight_flush
        description: Any hand's type; with `player`, that player's.
      - in: query
        name: until
        schema:
          type: string
        description: Exclusive. An ISO time, or a date for that day's start in the
          source's zone.
      tags:
      - exports
      security:
      - key: []
      - browser: []
      responses:
        '200':
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
            application/x-ndjson:
              schema:
                type: string
                format: binary
            text/csv:
              schema:
                type: string
                format: binary
            application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
              schema:
                type: string
                format: binary
          description: In JSONL a stored round a line; otherwise a row for each hand.
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '401':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: No valid key or sign-in.
        '403':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Your key or role does not allow this.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/links/:
    post:
      operationId: create_link
      description: |-
        Make a history link, which lets one player see and dispute their rounds without an account.

        Needs a write key or staff. A player who has no round yet is a 404.
      parameters:
      - in: query
        name: source
        schema:
          type: string
        description: For a signed-in browser. A key has a source of its own.
      tags:
      - links
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewLinkRequest'
            examples:
              Request:
                value:
                  player: bob
                  expires_in: 3600
        required: true
      security:
      - key: []
      - browser: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LinkWithWarnings'
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '401':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: No valid key or sign-in.
        '403':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Your key or role does not allow this.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '413':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The body is past 5 MB.
        '415':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The body is not JSON.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/log/{source}/checkpoint:
    get:
      operationId: get_checkpoint
      description: 'The log''s head: a C2SP `tlog-checkpoint` in a `signed-note`.
        Keep one: it exposes any rollback.'
      parameters:
      - in: path
        name: source
        schema:
          type: string
        required: true
        examples:
          Default:
            value: default
      tags:
      - log
      responses:
        '200':
          content:
            text/plain:
              schema:
                type: string
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '429':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Too many anonymous requests; see `Retry-After`.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/log/{source}/consistency:
    get:
      operationId: get_consistency_proof
      description: Proof that the log at one size extends the log at an earlier size.
      parameters:
      - in: query
        name: new
        schema:
          type: integer
          minimum: 0
        description: The present size by default.
      - in: query
        name: old
        schema:
          type: integer
          minimum: 0
        required: true
      - in: path
        name: source
        schema:
          type: string
        required: true
        examples:
          Default:
            value: default
      tags:
      - log
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Consistency'
              examples:
                Answer:
                  value:
                    old: 1
                    new: 2
                    proof:
                    - lqKW0iTyhcZ77pPDD4owkVfw2qNdxbh+QQt4YwoJz8c=
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '429':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Too many anonymous requests; see `Retry-After`.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/log/{source}/key:
    get:
      operationId: get_verifier_key
      description: The key that checks new checkpoints and receipts.
      parameters:
      - in: path
        name: source
        schema:
          type: string
        required: true
        examples:
          Default:
            value: default
      tags:
      - log
      responses:
        '200':
          content:
            text/plain:
              schema:
                type: string
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '429':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Too many anonymous requests; see `Retry-After`.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/log/{source}/keys:
    get:
      operationId: list_verifier_keys
      description: Every key that has signed this log, newest first.
      parameters:
      - in: path
        name: source
        schema:
          type: string
        required: true
        examples:
          Default:
            value: default
      tags:
      - log
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PublishedKeys'
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '429':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Too many anonymous requests; see `Retry-After`.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/refusals/:
    get:
      operationId: list_refusals
      description: The rounds that were refused, newest first. Needs a key or staff.
      parameters:
      - in: query
        name: code
        schema:
          type: string
          enum:
          - bad_amount
          - bad_card
          - bad_time
          - bad_value
          - banker_count
          - card_count
          - conflict
          - duplicate_card
          - duplicate_player
          - malformed
          - missing_field
          - seat_count
          - too_long
          - unknown_rules
          - unsupported
      - in: query
        name: cursor
        schema:
          type: string
        description: Taken from `next`.
      - in: query
        name: import
        schema:
          type: integer
          minimum: 1
          maximum: 9223372036854775807
        description: An import that refused them.
      - in: query
        name: limit
        schema:
          type: integer
          minimum: 1
          maximum: 1000
          default: 100
      - in: query
        name: ref
        schema:
          type: string
      - in: query
        name: source
        schema:
          type: string
        description: For a signed-in browser. A key has a source of its own.
      tags:
      - rounds
      security:
      - key: []
      - browser: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RefusalList'
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '401':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: No valid key or sign-in.
        '403':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Your key or role does not allow this.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/reports/cards/:
    get:
      operationId: report_cards
      description: How often each card was dealt, against chance.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
        description: Taken from `next`.
      - in: query
        name: format
        schema:
          type: string
          enum:
          - csv
          - json
        description: A CSV file has every row, unless `limit` is given.
      - in: query
        name: limit
        schema:
          type: integer
          minimum: 1
          maximum: 1000
          default: 100
      - in: query
        name: ordering
        schema:
          type: string
        description: Any of the fields, separated by commas; a minus puts the largest
          first.
      - in: query
        name: player
        schema:
          type: string
        description: Only this player's own hands.
      - in: query
        name: since
        schema:
          type: string
          format: date
        description: The first day, in the source's zone.
      - in: query
        name: source
        schema:
          type: string
        description: For a signed-in browser. A key has a source of its own.
      - in: query
        name: table
        schema:
          type: string
      - in: query
        name: until
        schema:
          type: string
          format: date
        description: The day after the last.
      tags:
      - reports
      security:
      - key: []
      - browser: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CardsRowList'
            text/csv:
              schema:
                type: string
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '401':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: No valid key or sign-in.
        '403':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Your key or role does not allow this.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/reports/daily/:
    get:
      operationId: report_daily
      description: The room by day. With `player`, the rounds that they sat in. A
        player gets null for the house's figures.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
        description: Taken from `next`.
      - in: query
        name: format
        schema:
          type: string
          enum:
          - csv
          - json
        description: A CSV file has every row, unless `limit` is given.
      - in: query
        name: limit
        schema:
          type: integer
          minimum: 1
          maximum: 1000
          default: 100
      - in: query
        name: ordering
        schema:
          type: string
        description: Any of the fields, separated by commas; a minus puts the largest
          first.
      - in: query
        name: player
        schema:
          type: string
        description: Only this player's own hands.
      - in: query
        name: since
        schema:
          type: string
          format: date
        description: The first day, in the source's zone.
      - in: query
        name: source
        schema:
          type: string
        description: For a signed-in browser. A key has a source of its own.
      - in: query
        name: table
        schema:
          type: string
      - in: query
        name: until
        schema:
          type: string
          format: date
        description: The day after the last.
      tags:
      - reports
      security:
      - key: []
      - browser: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DailyRowList'
            text/csv:
              schema:
                type: string
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '401':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: No valid key or sign-in.
        '403':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Your key or role does not allow this.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/reports/disputes/:
    get:
      operationId: report_disputes
      description: Disputes by state and by age. The days are those on which the rounds
        were played.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
        description: Taken from `next`.
      - in: query
        name: format
        schema:
          type: string
          enum:
          - csv
          - json
        description: A CSV file has every row, unless `limit` is given.
      - in: query
        name: limit
        schema:
          type: integer
          minimum: 1
          maximum: 1000
          default: 100
      - in: query
        name: ordering
        schema:
          type: string
        description: Any of the fields, separated by commas; a minus puts the largest
          first.
      - in: query
        name: player
        schema:
          type: string
        description: Only this player's own hands.
      - in: query
        name: since
        schema:
          type: string
          format: date
        description: The first day, in the source's zone.
      - in: query
        name: source
        schema:
          type: string
        description: For a signed-in browser. A key has a source of its own.
      - in: query
        name: table
        schema:
          type: string
      - in: query
        name: until
        schema:
          type: string
          format: date
        description: The day after the last.
      tags:
      - reports
      security:
      - key: []
      - browser: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DisputesRowList'
            text/csv:
              schema:
                type: string
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '401':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: No valid key or sign-in.
        '403':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Your key or role does not allow this.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/reports/fairness/:
    get:
      operationId: report_fairness
      description: Tests of the deal. A p-value is evidence, not proof. The CSV file
        has the tests.
      parameters:
      - in: query
        name: format
        schema:
          type: string
          enum:
          - csv
          - json
        description: A CSV file has every row, unless `limit` is given.
      - in: query
        name: player
        schema:
          type: string
        description: Only this player's own hands.
      - in: query
        name: since
        schema:
          type: string
          format: date
        description: The first day, in the source's zone.
      - in: query
        name: source
        schema:
          type: string
        description: For a signed-in browser. A key has a source of its own.
      - in: query
        name: table
        schema:
          type: string
      - in: query
        name: until
        schema:
          type: string
          format: date
        description: The day after the last.
      tags:
      - reports
      security:
      - key: []
      - browser: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Fairness'
            text/csv:
              schema:
                type: string
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '401':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: No valid key or sign-in.
        '403':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Your key or role does not allow this.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/reports/fairness/players/:
    get:
      operationId: report_fairness_players
      description: Each tested player's hand strength against chance. No niu is 0,
        niu-niu 10, and a special 11.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
        description: Taken from `next`.
      - in: query
        name: format
        schema:
          type: string
          enum:
          - csv
          - json
        description: A CSV file has every row, unless `limit` is given.
      - in: query
        name: limit
        schema:
          type: integer
          minimum: 1
          maximum: 1000
          default: 100
      - in: query
        name: ordering
        schema:
          type: string
        description: Any of the fields, separated by commas; a minus puts the largest
          first. By default `p_value`.
      - in: query
        name: player
        schema:
          type: string
        description: Only this player's own hands.
      - in: query
        name: since
        schema:
          type: string
          format: date
        description: The first day, in the source's zone.
      - in: query
        name: source
        schema:
          type: string
        description: For a signed-in browser. A key has a source of its own.
      - in: query
        name: table
        schema:
          type: string
      - in: query
        name: until
        schema:
          type: string
          format: date
        description: The day after the last.
      tags:
      - reports
      security:
      - key: []
      - browser: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/FairnessPlayersRowList'
            text/csv:
              schema:
                type: string
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '401':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: No valid key or sign-in.
        '403':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Your key or role does not allow this.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/reports/findings/:
    get:
      operationId: report_findings
      description: Who was underpaid and overpaid, and how much of it is still uncorrected.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
        description: Taken from `next`.
      - in: query
        name: format
        schema:
          type: string
          enum:
          - csv
          - json
        description: A CSV file has every row, unless `limit` is given.
      - in: query
        name: limit
        schema:
          type: integer
          minimum: 1
          maximum: 1000
          default: 100
      - in: query
        name: ordering
        schema:
          type: string
        description: Any of the fields, separated by commas; a minus puts the largest
          first. By default `-still_owed,-still_overpaid,-underpaid`.
      - in: query
        name: player
        schema:
          type: string
        description: Only this player's own hands.
      - in: query
        name: since
        schema:
          type: string
          format: date
        description: The first day, in the source's zone.
      - in: query
        name: source
        schema:
          type: string
        description: For a signed-in browser. A key has a source of its own.
      - in: query
        name: table
        schema:
          type: string
      - in: query
        name: until
        schema:
          type: string
          format: date
        description: The day after the last.
      tags:
      - reports
      security:
      - key: []
      - browser: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/FindingsRowList'
            text/csv:
              schema:
                type: string
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '401':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: No valid key or sign-in.
        '403':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Your key or role does not allow this.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/reports/findings/daily/:
    get:
      operationId: report_findings_daily
      description: Findings by day.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
        description: Taken from `next`.
      - in: query
        name: format
        schema:
          type: string
          enum:
          - csv
          - json
        description: A CSV file has every row, unless `limit` is given.
      - in: query
        name: limit
        schema:
          type: integer
          minimum: 1
          maximum: 1000
          default: 100
      - in: query
        name: ordering
        schema:
          type: string
        description: Any of the fields, separated by commas; a minus puts the largest
          first.
      - in: query
        name: player
        schema:
          type: string
        description: Only this player's own hands.
      - in: query
        name: since
        schema:
          type: string
          format: date
        description: The first day, in the source's zone.
      - in: query
        name: source
        schema:
          type: string
        description: For a signed-in browser. A key has a source of its own.
      - in: query
        name: table
        schema:
          type: string
      - in: query
        name: until
        schema:
          type: string
          format: date
        description: The day after the last.
      tags:
      - reports
      security:
      - key: []
      - browser: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/FindingsDailyRowList'
            text/csv:
              schema:
                type: string
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '401':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: No valid key or sign-in.
        '403':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Your key or role does not allow this.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/reports/hand-types/:
    get:
      operationId: report_hand_types
      description: Hand types, against the exact odds of the rules that each round
        was played under.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
        description: Taken from `next`.
      - in: query
        name: format
        schema:
          type: string
          enum:
          - csv
          - json
        description: A CSV file has every row, unless `limit` is given.
      - in: query
        name: limit
        schema:
          type: integer
          minimum: 1
          maximum: 1000
          default: 100
      - in: query
        name: ordering
        schema:
          type: string
        description: Any of the fields, separated by commas; a minus puts the largest
          first.
      - in: query
        name: player
        schema:
          type: string
        description: Only this player's own hands.
      - in: query
        name: since
        schema:
          type: string
          format: date
        description: The first day, in the source's zone.
      - in: query
        name: source
        schema:
          type: string
        description: For a signed-in browser. A key has a source of its own.
      - in: query
        name: table
        schema:
          type: string
      - in: query
        name: until
        schema:
          type: string
          format: date
        description: The day after the last.
      tags:
      - reports
      security:
      - key: []
      - browser: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/HandTypesRowList'
            text/csv:
              schema:
                type: string
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '401':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: No valid key or sign-in.
        '403':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Your key or role does not allow this.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/reports/owed/:
    get:
      operationId: report_owed
      description: 'Who is owed what: each player''s amounts that are uncorrected,
        and corrected but unapplied.'
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
        description: Taken from `next`.
      - in: query
        name: format
        schema:
          type: string
          enum:
          - csv
          - json
        description: A CSV file has every row, unless `limit` is given.
      - in: query
        name: limit
        schema:
          type: integer
          minimum: 1
          maximum: 1000
          default: 100
      - in: query
        name: ordering
        schema:
          type: string
        description: Any of the fields, separated by commas; a minus puts the largest
          first. By default `-total`.
      - in: query
        name: player
        schema:
          type: string
        description: Only this player's own hands.
      - in: query
        name: since
        schema:
          type: string
          format: date
        description: The first day, in the source's zone.
      - in: query
        name: source
        schema:
          type: string
        description: For a signed-in browser. A key has a source of its own.
      - in: query
        name: table
        schema:
          type: string
      - in: query
        name: until
        schema:
          type: string
          format: date
        description: The day after the last.
      tags:
      - reports
      security:
      - key: []
      - browser: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OwedRowList'
            text/csv:
              schema:
                type: string
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '401':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: No valid key or sign-in.
        '403':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Your key or role does not allow this.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/reports/owed/rounds/:
    get:
      operationId: report_owed_rounds
      description: The rounds behind `reports/owed/`, with a row for each round and
        player.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
        description: Taken from `next`.
      - in: query
        name: format
        schema:
          type: string
          enum:
          - csv
          - json
        description: A CSV file has every row, unless `limit` is given.
      - in: query
        name: limit
        schema:
          type: integer
          minimum: 1
          maximum: 1000
          default: 100
      - in: query
        name: ordering
        schema:
          type: string
        description: Any of the fields, separated by commas; a minus puts the largest
          first.
      - in: query
        name: player
        schema:
          type: string
        description: Only this player's own hands.
      - in: query
        name: since
        schema:
          type: string
          format: date
        description: The first day, in the source's zone.
      - in: query
        name: source
        schema:
          type: string
        description: For a signed-in browser. A key has a source of its own.
      - in: query
        name: table
        schema:
          type: string
      - in: query
        name: until
        schema:
          type: string
          format: date
        description: The day after the last.
      tags:
      - reports
      security:
      - key: []
      - browser: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OwedRoundsRowList'
            text/csv:
              schema:
                type: string
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '401':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: No valid key or sign-in.
        '403':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Your key or role does not allow this.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/reports/players/:
    get:
      operationId: report_players
      description: 'Who won: each player''s figures, in all and by role. A win is
        a round with a due above zero. Where the due is unknown the duel decides,
        and `due` counts the amount in its range that is nearest to the net.'
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
        description: Taken from `next`.
      - in: query
        name: format
        schema:
          type: string
          enum:
          - csv
          - json
        description: A CSV file has every row, unless `limit` is given.
      - in: query
        name: limit
        schema:
          type: integer
          minimum: 1
          maximum: 1000
          default: 100
      - in: query
        name: ordering
        schema:
          type: string
        description: Any of the fields, separated by commas; a minus puts the largest
          first. By default `-net`.
      - in: query
        name: player
        schema:
          type: string
        description: Only this player's own hands.
      - in: query
        name: since
        schema:
          type: string
          format: date
        description: The first day, in the source's zone.
      - in: query
        name: source
        schema:
          type: string
        description: For a signed-in browser. A key has a source of its own.
      - in: query
        name: table
        schema:
          type: string
      - in: query
        name: until
        schema:
          type: string
          format: date
        description: The day after the last.
      tags:
      - reports
      security:
      - key: []
      - browser: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PlayersRowList'
            text/csv:
              schema:
                type: string
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '401':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: No valid key or sign-in.
        '403':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Your key or role does not allow this.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/reports/tables/:
    get:
      operationId: report_tables
      description: The room by table. With `player`, the rounds that they sat in.
        A player gets null for the house's figures.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
        description: Taken from `next`.
      - in: query
        name: format
        schema:
          type: string
          enum:
          - csv
          - json
        description: A CSV file has every row, unless `limit` is given.
      - in: query
        name: limit
        schema:
          type: integer
          minimum: 1
          maximum: 1000
          default: 100
      - in: query
        name: ordering
        schema:
          type: string
        description: Any of the fields, separated by commas; a minus puts the largest
          first.
      - in: query
        name: player
        schema:
          type: string
        description: Only this player's own hands.
      - in: query
        name: since
        schema:
          type: string
          format: date
        description: The first day, in the source's zone.
      - in: query
        name: source
        schema:
          type: string
        description: For a signed-in browser. A key has a source of its own.
      - in: query
        name: table
        schema:
          type: string
      - in: query
        name: until
        schema:
          type: string
          format: date
        description: The day after the last.
      tags:
      - reports
      security:
      - key: []
      - browser: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TablesRowList'
            text/csv:
              schema:
                type: string
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '401':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: No valid key or sign-in.
        '403':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Your key or role does not allow this.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/rounds/:
    get:
      operationId: list_rounds
      description: Rounds, newest first.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
        description: Taken from `next`.
      - in: query
        name: dispute
        schema:
          type: string
          enum:
          - awaiting_approval
          - closed
          - open
          - rejected
          - upheld
        description: The state of a dispute that you may see.
      - in: query
        name: finding
        schema:
          type: string
          enum:
          - off_due
          - overpaid
          - still_overpaid
          - still_owed
          - underpaid
          - wrong_payout
          - wrong_tax
          - wrong_type
          - wrong_winner
        description: What is wrong with some hand; with `player`, with that player's.
      - in: query
        name: import
        schema:
          type: integer
          minimum: 1
          maximum: 9223372036854775807
        description: The import that recorded them.
      - in: query
        name: limit
        schema:
          type: integer
          minimum: 1
          maximum: 1000
          default: 100
      - in: query
        name: match
        schema:
          type: string
          enum:
          - exact
          - loose
        description: With `loose`, `player` may be a nickname, and names may be in
          another case.
      - in: query
        name: player
        schema:
          type: string
      - in: query
        name: ref
        schema:
          type: string
      - in: query
        name: result
        schema:
          type: string
          enum:
          - lost
          - won
        description: Whether `player` was due more or less than nothing. Void rounds
          are neither.
      - in: query
        name: role
        schema:
          type: string
          enum:
          - banker
          - holder
          - player
        description: The role that `player` had in the round. `holder` is either,
          but not a bettor.
      - in: query
        name: since
        schema:
          type: string
        description: Inclusive. An ISO time, or a date for that day's start in the
          source's zone.
      - in: query
        name: source
        schema:
          type: string
        description: For a signed-in browser. A key has a source of its own.
      - in: query
        name: status
        schema:
          type: string
          enum:
          - accepted
          - corrected
          - flagged
          - ok
          - partly_checked
          - standing
          - void
          - withdrawn
        description: By default, all but withdrawn. `standing` leaves out void rounds
          too.
      - in: query
        name: table
        schema:
          type: string
      - in: query
        name: type
        schema:
          type: string
          enum:
          - bomb
          - five_small
          - flush
          - full_house
          - gold
          - niu_1
          - niu_2
          - niu_3
          - niu_4
          - niu_5
          - niu_6
          - niu_7
          - niu_8
          - niu_9
          - niu_niu
          - no_niu
          - silver
          - straight
          - straight_flush
        description: Any hand's type; with `player`, that player's.
      - in: query
        name: until
        schema:
          type: string
        description: Exclusive. An ISO time, or a date for that day's start in the
          source's zone.
      tags:
      - rounds
      security:
      - key: []
      - browser: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredRoundList'
              examples:
                Answer:
                  value:
                    next: null
                    results:
                    - id: 7
                      source: default
                      ref: R1001
                      played_at: '2026-03-01T12:15:00+00:00'
                      table: T1
                      rules: classic
                      rules_version: 1
                      rules_options: {}
                      bid: 1
                      partial: false
                      hands_dealt: null
                      status: flagged
                      unchecked: false
                      commission: '0.00'
                      hands:
                      - seat: 1
                        player: alice
                        display_name: null
                        robot: null
                        balance: null
                        due: '10.00'
                        due_range: null
                        paid: '10.00'
                        tax: null
                        net: '10.00'
                        banker: true
                        cards: AD 2S 3C 5D KH
                        bet: null
                        staked: null
                        type: niu_1
                        outcome: null
                        claimed_type: niu_1
                      - seat: 2
                        player: bob
                        display_name: null
                        robot: null
                        balance: null
                        due: '-10.00'
                        due_range: null
                        paid: '-20.00'
                        tax: null
                        net: '-20.00'
                        banker: false
                        cards: 4S 5S 8S 9C JH
                        bet: '10.00'
                        staked: null
                        type: no_niu
                        outcome: lose
                        claimed_type: null
                      bettors: null
                      bettor_count: null
                      findings:
                      - code: wrong_payout
                        seat: 2
                        detail: The game paid bob −20, but the rules say −10.
                      settlements:
                      - id: null
                        kind: original
                        at: '2026-03-01T12:15:00+00:00'
                        by: key:game server
                        proposed_by: null
                        reason: ''
                        owed: false
                        applied_at: null
                        applied_seats: []
                        house: '10.00'
                        entries:
                        - seat: 1
                          player: alice
                          amount: '10.00'
                        - seat: 2
                          player: bob
                          amount: '-20.00'
                      log_index: 0
                      replaces: null
                      replaced_by: null
                      import: null
                      deal: null
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '401':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: No valid key or sign-in.
        '403':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Your key or role does not allow this.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
    post:
      operationId: record_round
      description: Judge and record one round. A wrong type or payout is recorded,
        and comes back as a finding.
      parameters:
      - in: query
        name: complete
        schema:
          type: string
          enum:
          - 'false'
          - 'true'
        description: With `true`, a round may be sent again with what it lacked, and
          replaces the stored one.
      - in: query
        name: source
        schema:
          type: string
        description: For a signed-in browser. A key has a source of its own.
      tags:
      - rounds
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewRoundRequest'
            examples:
              Request:
                value:
                  ref: R1001
                  played_at: '2026-03-01T20:15:00+08:00'
                  table: T1
                  hands:
                  - player: alice
                    banker: true
                    cards: AD 2S 3C 5D KH
                    claimed_type: 牛一
                    paid: 10
                  - player: bob
                    cards: 4S 5S 8S 9C JH
                    bet: 10
                    paid: -20
        required: true
      security:
      - key: []
      - browser: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredRoundWithWarnings'
              examples:
                Answer:
                  value:
                    id: 7
                    source: default
                    ref: R1001
                    played_at: '2026-03-01T12:15:00+00:00'
                    table: T1
                    rules: classic
                    rules_version: 1
                    rules_options: {}
                    bid: 1
                    partial: false
                    hands_dealt: null
                    status: flagged
                    unchecked: false
                    commission: '0.00'
                    hands:
                    - seat: 1
                      player: alice
                      display_name: null
                      robot: null
                      balance: null
                      due: '10.00'
                      due_range: null
                      paid: '10.00'
                      tax: null
                      net: '10.00'
                      banker: true
                      cards: AD 2S 3C 5D KH
                      bet: null
                      staked: null
                      type: niu_1
                      outcome: null
                      claimed_type: niu_1
                    - seat: 2
                      player: bob
                      display_name: null
                      robot: null
                      balance: null
                      due: '-10.00'
                      due_range: null
                      paid: '-20.00'
                      tax: null
                      net: '-20.00'
                      banker: false
                      cards: 4S 5S 8S 9C JH
                      bet: '10.00'
                      staked: null
                      type: no_niu
                      outcome: lose
                      claimed_type: null
                    bettors: null
                    bettor_count: null
                    findings:
                    - code: wrong_payout
                      seat: 2
                      detail: The game paid bob −20, but the rules say −10.
                    settlements:
                    - id: null
                      kind: original
                      at: '2026-03-01T12:15:00+00:00'
                      by: key:game server
                      proposed_by: null
                      reason: ''
                      owed: false
                      applied_at: null
                      applied_seats: []
                      house: '10.00'
                      entries:
                      - seat: 1
                        player: alice
                        amount: '10.00'
                      - seat: 2
                        player: bob
                        amount: '-20.00'
                    log_index: 0
                    replaces: null
                    replaced_by: null
                    import: null
                    deal: null
          description: 'Known: the same round was recorded before.'
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredRoundWithWarnings'
              examples:
                Answer:
                  value:
                    id: 7
                    source: default
                    ref: R1001
                    played_at: '2026-03-01T12:15:00+00:00'
                    table: T1
                    rules: classic
                    rules_version: 1
                    rules_options: {}
                    bid: 1
                    partial: false
                    hands_dealt: null
                    status: flagged
                    unchecked: false
                    commission: '0.00'
                    hands:
                    - seat: 1
                      player: alice
                      display_name: null
                      robot: null
                      balance: null
                      due: '10.00'
                      due_range: null
                      paid: '10.00'
                      tax: null
                      net: '10.00'
                      banker: true
                      cards: AD 2S 3C 5D KH
                      bet: null
                      staked: null
                      type: niu_1
                      outcome: null
                      claimed_type: niu_1
                    - seat: 2
                      player: bob
                      display_name: null
                      robot: null
                      balance: null
                      due: '-10.00'
                      due_range: null
                      paid: '-20.00'
                      tax: null
                      net: '-20.00'
                      banker: false
                      cards: 4S 5S 8S 9C JH
                      bet: '10.00'
                      staked: null
                      type: no_niu
                      outcome: lose
                      claimed_type: null
                    bettors: null
                    bettor_count: null
                    findings:
                    - code: wrong_payout
                      seat: 2
                      detail: The game paid bob −20, but the rules say −10.
                    settlements:
                    - id: null
                      kind: original
                      at: '2026-03-01T12:15:00+00:00'
                      by: key:game server
                      proposed_by: null
                      reason: ''
                      owed: false
                      applied_at: null
                      applied_seats: []
                      house: '10.00'
                      entries:
                      - seat: 1
                        player: alice
                        amount: '10.00'
                      - seat: 2
                        player: bob
                        amount: '-20.00'
                    log_index: 0
                    replaces: null
                    replaced_by: null
                    import: null
                    deal: null
          description: Recorded.
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '401':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: No valid key or sign-in.
        '403':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Your key or role does not allow this.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '409':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The ref is recorded with other content.
        '413':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The body is past 5 MB.
        '415':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The body is not JSON.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/rounds/{round_id}/:
    get:
      operationId: get_round
      description: One round, with its findings and every settlement in order.
      parameters:
      - in: path
        name: round_id
        schema:
          type: integer
        required: true
      - in: query
        name: source
        schema:
          type: string
        description: For a signed-in browser. A key has a source of its own.
      tags:
      - rounds
      security:
      - key: []
      - browser: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredRound'
              examples:
                Answer:
                  value:
                    id: 7
                    source: default
                    ref: R1001
                    played_at: '2026-03-01T12:15:00+00:00'
                    table: T1
                    rules: classic
                    rules_version: 1
                    rules_options: {}
                    bid: 1
                    partial: false
                    hands_dealt: null
                    status: flagged
                    unchecked: false
                    commission: '0.00'
                    hands:
                    - seat: 1
                      player: alice
                      display_name: null
                      robot: null
                      balance: null
                      due: '10.00'
                      due_range: null
                      paid: '10.00'
                      tax: null
                      net: '10.00'
                      banker: true
                      cards: AD 2S 3C 5D KH
                      bet: null
                      staked: null
                      type: niu_1
                      outcome: null
                      claimed_type: niu_1
                    - seat: 2
                      player: bob
                      display_name: null
                      robot: null
                      balance: null
                      due: '-10.00'
                      due_range: null
                      paid: '-20.00'
                      tax: null
                      net: '-20.00'
                      banker: false
                      cards: 4S 5S 8S 9C JH
                      bet: '10.00'
                      staked: null
                      type: no_niu
                      outcome: lose
                      claimed_type: null
                    bettors: null
                    bettor_count: null
                    findings:
                    - code: wrong_payout
                      seat: 2
                      detail: The game paid bob −20, but the rules say −10.
                    settlements:
                    - id: null
                      kind: original
                      at: '2026-03-01T12:15:00+00:00'
                      by: key:game server
                      proposed_by: null
                      reason: ''
                      owed: false
                      applied_at: null
                      applied_seats: []
                      house: '10.00'
                      entries:
                      - seat: 1
                        player: alice
                        amount: '10.00'
                      - seat: 2
                        player: bob
                        amount: '-20.00'
                    log_index: 0
                    replaces: null
                    replaced_by: null
                    import: null
                    deal: null
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '401':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: No valid key or sign-in.
        '403':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Your key or role does not allow this.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/rounds/{round_id}/receipt/:
    get:
      operationId: get_receipt
      description: Proof that the round and its corrections are in the signed log.
        It can be checked offline.
      parameters:
      - in: query
        name: player
        schema:
          type: string
        description: 'For a shared round: the bettor whose bets it is to show.'
      - in: path
        name: round_id
        schema:
          type: integer
        required: true
      - in: query
        name: source
        schema:
          type: string
        description: For a signed-in browser. A key has a source of its own.
      tags:
      - rounds
      security:
      - key: []
      - browser: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Receipt'
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '401':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: No valid key or sign-in.
        '403':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Your key or role does not allow this.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/rounds/{round_id}/replay/:
    get:
      operationId: replay_round
      description: 'The round step by step: bets, deal, each hand turned, each comparison,
        the payout.'
      parameters:
      - in: path
        name: round_id
        schema:
          type: integer
        required: true
      - in: query
        name: source
        schema:
          type: string
        description: For a signed-in browser. A key has a source of its own.
      tags:
      - rounds
      security:
      - key: []
      - browser: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Replay'
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '401':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: No valid key or sign-in.
        '403':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Your key or role does not allow this.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/rounds/batch/:
    post:
      operationId: record_rounds
      description: Record up to 1,000 rounds. One bad round does not stop the rest.
      parameters:
      - in: query
        name: complete
        schema:
          type: string
          enum:
          - 'false'
          - 'true'
        description: With `true`, a round may be sent again with what it lacked, and
          replaces the stored one.
      - in: query
        name: source
        schema:
          type: string
        description: For a signed-in browser. A key has a source of its own.
      tags:
      - rounds
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/BatchRequest'
            examples:
              Request:
                value:
                  rounds:
                  - ref: R1001
                    played_at: '2026-03-01T20:15:00+08:00'
                    table: T1
                    hands:
                    - player: alice
                      banker: true
                      cards: AD 2S 3C 5D KH
                      claimed_type: 牛一
                      paid: 10
                    - player: bob
                      cards: 4S 5S 8S 9C JH
                      bet: 10
                      paid: -20
        required: true
      security:
      - key: []
      - browser: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/BatchResultsWithWarnings'
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '401':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: No valid key or sign-in.
        '403':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Your key or role does not allow this.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '413':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The body is past 5 MB.
        '415':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The body is not JSON.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/rounds/by-ref/:
    get:
      operationId: get_round_by_ref
      description: One round, with its findings and every settlement in order.
      parameters:
      - in: query
        name: ref
        schema:
          type: string
        description: The game's own id for the round.
        required: true
      - in: query
        name: source
        schema:
          type: string
        description: For a signed-in browser. A key has a source of its own.
      tags:
      - rounds
      security:
      - key: []
      - browser: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredRound'
              examples:
                Answer:
                  value:
                    id: 7
                    source: default
                    ref: R1001
                    played_at: '2026-03-01T12:15:00+00:00'
                    table: T1
                    rules: classic
                    rules_version: 1
                    rules_options: {}
                    bid: 1
                    partial: false
                    hands_dealt: null
                    status: flagged
                    unchecked: false
                    commission: '0.00'
                    hands:
                    - seat: 1
                      player: alice
                      display_name: null
                      robot: null
                      balance: null
                      due: '10.00'
                      due_range: null
                      paid: '10.00'
                      tax: null
                      net: '10.00'
                      banker: true
                      cards: AD 2S 3C 5D KH
                      bet: null
                      staked: null
                      type: niu_1
                      outcome: null
                      claimed_type: niu_1
                    - seat: 2
                      player: bob
                      display_name: null
                      robot: null
                      balance: null
                      due: '-10.00'
                      due_range: null
                      paid: '-20.00'
                      tax: null
                      net: '-20.00'
                      banker: false
                      cards: 4S 5S 8S 9C JH
                      bet: '10.00'
                      staked: null
                      type: no_niu
                      outcome: lose
                      claimed_type: null
                    bettors: null
                    bettor_count: null
                    findings:
                    - code: wrong_payout
                      seat: 2
                      detail: The game paid bob −20, but the rules say −10.
                    settlements:
                    - id: null
                      kind: original
                      at: '2026-03-01T12:15:00+00:00'
                      by: key:game server
                      proposed_by: null
                      reason: ''
                      owed: false
                      applied_at: null
                      applied_seats: []
                      house: '10.00'
                      entries:
                      - seat: 1
                        player: alice
                        amount: '10.00'
                      - seat: 2
                        player: bob
                        amount: '-20.00'
                    log_index: 0
                    replaces: null
                    replaced_by: null
                    import: null
                    deal: null
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '401':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: No valid key or sign-in.
        '403':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Your key or role does not allow this.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/rounds/by-ref/receipt/:
    get:
      operationId: get_receipt_by_ref
      description: Proof that the round and its corrections are in the signed log.
        It can be checked offline.
      parameters:
      - in: query
        name: player
        schema:
          type: string
        description: 'For a shared round: the bettor whose bets it is to show.'
      - in: query
        name: ref
        schema:
          type: string
        description: The game's own id for the round.
        required: true
      - in: query
        name: source
        schema:
          type: string
        description: For a signed-in browser. A key has a source of its own.
      tags:
      - rounds
      security:
      - key: []
      - browser: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Receipt'
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '401':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: No valid key or sign-in.
        '403':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Your key or role does not allow this.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/rounds/by-ref/replay/:
    get:
      operationId: replay_round_by_ref
      description: 'The round step by step: bets, deal, each hand turned, each comparison,
        the payout.'
      parameters:
      - in: query
        name: ref
        schema:
          type: string
        description: The game's own id for the round.
        required: true
      - in: query
        name: source
        schema:
          type: string
        description: For a signed-in browser. A key has a source of its own.
      tags:
      - rounds
      security:
      - key: []
      - browser: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Replay'
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '401':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: No valid key or sign-in.
        '403':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Your key or role does not allow this.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/rule-sets/:
    get:
      operationId: list_rule_sets
      description: The presets, then the newest version of each stored rule set.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
        description: Taken from `next`.
      - in: query
        name: limit
        schema:
          type: integer
          minimum: 1
          maximum: 1000
          default: 100
      tags:
      - rules
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RuleSetList'
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '429':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Too many anonymous requests; see `Retry-After`.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/rule-sets/{name}/:
    get:
      operationId: get_rule_set
      description: A rule set's options, fingerprint and exact odds.
      parameters:
      - in: path
        name: name
        schema:
          type: string
        required: true
      - in: query
        name: version
        schema:
          type: integer
          minimum: 1
        description: By default the newest.
      tags:
      - rules
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RuleSet'
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '429':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Too many anonymous requests; see `Retry-After`.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
  /api/v1/settle/:
    post:
      operationId: settle
      description: Each hand's type, outcome and due, and each bettor's due, in the
        order given. Nothing is stored.
      tags:
      - rules
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SettleRequest'
            examples:
              WithACommission:
                value:
                  rules:
                    base: club
                    commission_percent: 5
                    commission_from: winners
                  bid: 2
                  hands:
                  - cards: AD 2S 3C 5D KH
                    banker: true
                  - cards: 4S 5S 8S 9C JH
                    bet: 10
                summary: With a commission
              SharedHands:
                value:
                  hands:
                  - cards: AD 2S 3C 5D KH
                    banker: true
                  - cards: 4S 5S 8S 9C JH
                  bettors:
                  - player: bob
                    bets:
                    - seat: 2
                      bet: 50
                summary: Shared hands
        required: true
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SettledTable'
          description: ''
        '400':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The request is refused.
        '404':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: It does not exist, or you may not see it.
        '413':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The body is past 5 MB.
        '415':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The body is not JSON.
        '429':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Too many anonymous requests; see `Retry-After`.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Busy or unable to write. Retrying is safe; see `Retry-After`.
components:
  schemas:
    BatchRequest:
      type: object
      properties:
        rounds:
          type: array
          items:
            $ref: '#/components/schemas/NewRoundRequest'
          maxItems: 1000
      required:
      - rounds
    BatchResult:
      type: object
      properties:
        ref:
          type: string
          nullable: true
        result:
          enum:
          - recorded
          - known
          - refused
          type: string
          description: |-
            * `recorded` - recorded
            * `known` - known
            * `refused` - refused
          x-spec-enum-id: 48d9fb3c5f057412
        id:
          type: integer
          nullable: true
        status:
          enum:
          - ok
          - partly_checked
          - flagged
          - accepted
          - corrected
          - void
          - withdrawn
          - null
          type: string
          description: |-
            * `ok` - ok
            * `partly_checked` - partly_checked
            * `flagged` - flagged
            * `accepted` - accepted
            * `corrected` - corrected
            * `void` - void
            * `withdrawn` - withdrawn
          x-spec-enum-id: 6cc57f175bc27cf9
          nullable: true
        code:
          enum:
          - malformed
          - too_long
          - missing_field
          - unknown_rules
          - bad_time
          - bad_amount
          - bad_value
          - unsupported
          - bad_card
          - card_count
          - seat_count
          - banker_count
          - duplicate_player
          - duplicate_card
          - conflict
          - null
          type: string
          description: |-
            * `malformed` - malformed
            * `too_long` - too_long
            * `missing_field` - missing_field
            * `unknown_rules` - unknown_rules
            * `bad_time` - bad_time
            * `bad_amount` - bad_amount
            * `bad_value` - bad_value
            * `unsupported` - unsupported
            * `bad_card` - bad_card
            * `card_count` - card_count
            * `seat_count` - seat_count
            * `banker_count` - banker_count
            * `duplicate_player` - duplicate_player
            * `duplicate_card` - duplicate_card
            * `conflict` - conflict
          x-spec-enum-id: 1c15a8556136338e
          nullable: true
        detail:
          type: string
          nullable: true
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
      required:
      - code
      - detail
      - id
      - ref
      - result
      - status
    BatchResultsWithWarnings:
      type: object
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/BatchResult'
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
          description: The fields that were ignored, up to 20. Absent if there were
            none.
      required:
      - results
    CardsRow:
      type: object
      properties:
        card:
          type: string
        seen:
          type: integer
        expected:
          type: number
          format: double
          nullable: true
          description: Null until the odds are counted.
        share:
          type: number
          format: double
          description: '`seen`, as a share of all.'
        chance:
          type: number
          format: double
          nullable: true
          description: '`expected`, as a share of all.'
      required:
      - card
      - chance
      - expected
      - seen
      - share
    CardsRowList:
      type: object
      properties:
        next:
          type: string
          format: uri
          nullable: true
        results:
          type: array
          items:
            $ref: '#/components/schemas/CardsRow'
      required:
      - next
      - results
    Change:
      type: object
      properties:
        index:
          type: integer
        hash:
          type: string
          description: The leaf hash, in hex.
        kind:
          enum:
          - acceptance
          - applied
          - applied_entry
          - correction
          - deal
          - decision
          - decline
          - dispute
          - handover
          - key_change
          - limit_change
          - proposal
          - refusal
          - replacement
          - round
          type: string
          description: |-
            * `acceptance` - acceptance
            * `applied` - applied
            * `applied_entry` - applied_entry
            * `correction` - correction
            * `deal` - deal
            * `decision` - decision
            * `decline` - decline
            * `dispute` - dispute
            * `handover` - handover
            * `key_change` - key_change
            * `limit_change` - limit_change
            * `proposal` - proposal
            * `refusal` - refusal
            * `replacement` - replacement
            * `round` - round
          x-spec-enum-id: cd7eeae7e12ba249
        round:
          oneOf:
          - type: integer
          - $ref: '#/components/schemas/StoredRound'
          nullable: true
          description: The round to fetch again; see `expand`.
        ref:
          type: string
          nullable: true
          description: That round's ref.
        id:
          type: integer
          nullable: true
          description: Of the correction or other fact.
        at:
          type: string
          format: date-time
          nullable: true
      required:
      - at
      - hash
      - id
      - index
      - kind
      - ref
      - round
    ChangeList:
      type: object
      properties:
        next:
          type: string
          format: uri
          nullable: true
        results:
          type: array
          items:
            $ref: '#/components/schemas/Change'
      required:
      - next
      - results
    Classification:
      type: object
      properties:
        type:
          enum:
          - no_niu
          - niu_1
          - niu_2
          - niu_3
          - niu_4
          - niu_5
          - niu_6
          - niu_7
          - niu_8
          - niu_9
          - niu_niu
          - silver
          - gold
          - bomb
          - five_small
          - straight
          - flush
          - full_house
          - straight_flush
          type: string
          description: |-
            * `no_niu` - no_niu
            * `niu_1` - niu_1
            * `niu_2` - niu_2
            * `niu_3` - niu_3
            * `niu_4` - niu_4
            * `niu_5` - niu_5
            * `niu_6` - niu_6
            * `niu_7` - niu_7
            * `niu_8` - niu_8
            * `niu_9` - niu_9
            * `niu_niu` - niu_niu
            * `silver` - silver
            * `gold` - gold
            * `bomb` - bomb
            * `five_small` - five_small
            * `straight` - straight
            * `flush` - flush
            * `full_house` - full_house
            * `straight_flush` - straight_flush
          x-spec-enum-id: 98f45cb6e6ec132d
        code:
          type: integer
          description: A name, not a strength.
        name:
          type: string
          description: In the request's language.
        chinese:
          type: string
        cards:
          type: string
        ten:
          type: array
          items:
            type: string
          description: The three that make a multiple of ten, or another base.
        rest:
          type: array
          items:
            type: string
        jokers:
          type: object
          additionalProperties:
            type: string
          description: The card that each wild joker stands for.
        multiplier:
          type: integer
        explanation:
          type: string
      required:
      - cards
      - chinese
      - code
      - explanation
      - multiplier
      - name
      - rest
      - ten
      - type
    ClassifyRequest:
      type: object
      properties:
        rules:
          oneOf:
          - type: string
          - type: object
          minLength: 1
          description: A preset's name or options; by default classic.
        card_codes:
          oneOf:
          - type: string
          - type: object
          minLength: 1
          description: The scheme, where cards are numbers.
        cards:
          oneOf:
          - type: string
          - type: array
            items:
              oneOf:
              - type: string
              - type: integer
          minLength: 1
      required:
      - cards
    CompareRequest:
      type: object
      properties:
        rules:
          oneOf:
          - type: string
          - type: object
          minLength: 1
          description: A preset's name or options; by default classic.
        card_codes:
          oneOf:
          - type: string
          - type: object
          minLength: 1
          description: The scheme, where cards are numbers.
        banker:
          oneOf:
          - type: string
          - type: array
            items:
              oneOf:
              - type: string
              - type: integer
          minLength: 1
        player:
          oneOf:
          - type: string
          - type: array
            items:
              oneOf:
              - type: string
              - type: integer
          minLength: 1
      required:
      - banker
      - player
    Consistency:
      type: object
      properties:
        old:
          type: integer
        new:
          type: integer
        proof:
          type: array
          items:
            type: string
          description: Base64 hashes, as in RFC 6962.
      required:
      - new
      - old
      - proof
    Correction:
      type: object
      properties:
        kind:
          enum:
          - original
          - resettle
          - top_up
          - adjust
          - void
          - withdraw
          - carried
          - awarded
          type: string
          description: |-
            * `original` - original
            * `resettle` - resettle
            * `top_up` - top_up
            * `adjust` - adjust
            * `void` - void
            * `withdraw` - withdraw
            * `carried` - carried
            * `awarded` - awarded
          x-spec-enum-id: a74975cc078a24ac
        at:
          type: string
          format: date-time
        by:
          type: string
        proposed_by:
          type: string
          nullable: true
          description: Where `by` was the second auditor.
        reason:
          type: string
        owed:
          type: boolean
          description: Whether the game still has to apply some of it.
        applied_at:
          type: string
          format: date-time
          nullable: true
        applied_seats:
          type: array
          items:
            type: integer
          description: The seats whose entries are applied.
        house:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          nullable: true
          description: Null where some entries are unknown, or not yours to see.
        entries:
          type: array
          items:
            $ref: '#/components/schemas/SettlementEntry'
          description: Each amount is to be added to the player's points.
        id:
          type: integer
        source:
          type: string
        round:
          type: integer
        ref:
          type: string
        applied:
          type: boolean
          description: Whether every entry is applied.
      required:
      - applied
      - applied_at
      - applied_seats
      - at
      - by
      - entries
      - house
      - id
      - kind
      - owed
      - proposed_by
      - reason
      - ref
      - round
      - source
    CorrectionList:
      type: object
      properties:
        next:
          type: string
          format: uri
          nullable: true
        results:
          type: array
          items:
            $ref: '#/components/schemas/Correction'
      required:
      - next
      - results
    DailyRow:
      type: object
      properties:
        day:
          type: string
          format: date
          description: In the source's zone.
        rounds:
          type: integer
          description: Void ones are left out.
        bet:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          description: With `player`, their own stakes.
        net:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          description: The sum of the known nets; with `player`, their own.
        commission:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          nullable: true
        house:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          nullable: true
          description: What the nets leave over.
        unexplained:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          nullable: true
          description: Dues less nets.
        flagged:
          type: integer
          description: Rounds that are still flagged.
        void:
          type: integer
        unchecked:
          type: integer
          description: Rounds in which the game reported no payout.
        partly_checked:
          type: integer
        unexplained_tax:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          nullable: true
          description: Under rules with no commission.
        rounded_up:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          nullable: true
          description: Payouts above their dues, within the tolerance.
        rounded_down:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          nullable: true
          description: And below them.
      required:
      - bet
      - commission
      - day
      - flagged
      - house
      - net
      - partly_checked
      - rounded_down
      - rounded_up
      - rounds
      - unchecked
      - unexplained
      - unexplained_tax
      - void
    DailyRowList:
      type: object
      properties:
        next:
          type: string
          format: uri
          nullable: true
        results:
          type: array
          items:
            $ref: '#/components/schemas/DailyRow'
      required:
      - next
      - results
    Deal:
      type: object
      properties:
        id:
          type: integer
        commitment:
          type: string
          description: SHA-256 of the server seed, in hex.
        state:
          enum:
          - open
          - played
          - expired
          type: string
          description: |-
            * `open` - open
            * `played` - played
            * `expired` - expired
          x-spec-enum-id: 98ffdeb54db0fa0c
        expires_at:
          type: string
          format: date-time
        log_index:
          type: integer
        round:
          type: integer
          nullable: true
      required:
      - commitment
      - expires_at
      - id
      - log_index
      - round
      - state
    Dispute:
      type: object
      properties:
        id:
          type: integer
        source:
          type: string
        round:
          type: integer
        ref:
          type: string
        player:
          type: string
        message:
          type: string
        at:
          type: string
          format: date-time
        by:
          type: string
        state:
          enum:
          - open
          - awaiting_approval
          - upheld
          - rejected
          - closed
          type: string
          description: |-
            * `open` - open
            * `awaiting_approval` - awaiting_approval
            * `upheld` - upheld
            * `rejected` - rejected
            * `closed` - closed
          x-spec-enum-id: bb1886bfa7609f37
        reason:
          type: string
          nullable: true
          description: Of the outcome; null until there is one.
        correction:
          allOf:
          - $ref: '#/components/schemas/Correction'
          nullable: true
        steps:
          type: array
          items:
            $ref: '#/components/schemas/DisputeStep'
        status_url:
          type: string
          format: uri
          description: For the player. It needs no sign-in, and does not expire.
      required:
      - at
      - by
      - correction
      - id
      - message
      - player
      - reason
      - ref
      - round
      - source
      - state
      - status_url
      - steps
    DisputeList:
      type: object
      properties:
        next:
          type: string
          format: uri
          nullable: true
        results:
          type: array
          items:
            $ref: '#/components/schemas/Dispute'
      required:
      - next
      - results
    DisputeStep:
      type: object
      properties:
        state:
          enum:
          - open
          - awaiting_approval
          - upheld
          - rejected
          - closed
          type: string
          description: |-
            * `open` - open
            * `awaiting_approval` - awaiting_approval
            * `upheld` - upheld
            * `rejected` - rejected
            * `closed` - closed
          x-spec-enum-id: bb1886bfa7609f37
        at:
          type: string
          format: date-time
        by:
          type: string
        reason:
          type: string
          nullable: true
          description: A player gets only those of outcomes.
      required:
      - at
      - by
      - reason
      - state
    DisputeWithWarnings:
      type: object
      properties:
        id:
          type: integer
        source:
          type: string
        round:
          type: integer
        ref:
          type: string
        player:
          type: string
        message:
          type: string
        at:
          type: string
          format: date-time
        by:
          type: string
        state:
          enum:
          - open
          - awaiting_approval
          - upheld
          - rejected
          - closed
          type: string
          description: |-
            * `open` - open
            * `awaiting_approval` - awaiting_approval
            * `upheld` - upheld
            * `rejected` - rejected
            * `closed` - closed
          x-spec-enum-id: bb1886bfa7609f37
        reason:
          type: string
          nullable: true
          description: Of the outcome; null until there is one.
        correction:
          allOf:
          - $ref: '#/components/schemas/Correction'
          nullable: true
        steps:
          type: array
          items:
            $ref: '#/components/schemas/DisputeStep'
        status_url:
          type: string
          format: uri
          description: For the player. It needs no sign-in, and does not expire.
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
          description: The fields that were ignored, up to 20. Absent if there were
            none.
      required:
      - at
      - by
      - correction
      - id
      - message
      - player
      - reason
      - ref
      - round
      - source
      - state
      - status_url
      - steps
    DisputesRow:
      type: object
      properties:
        state:
          type: string
          description: '`open`, `awaiting_approval`, `upheld`, `rejected`, `closed`'
        disputes:
          type: integer
        under_a_day:
          type: integer
        under_a_week:
          type: integer
          description: But a day old or more.
        under_30_days:
          type: integer
          description: But a week old or more.
        older:
          type: integer
      required:
      - disputes
      - older
      - state
      - under_30_days
      - under_a_day
      - under_a_week
    DisputesRowList:
      type: object
      properties:
        next:
          type: string
          format: uri
          nullable: true
        results:
          type: array
          items:
            $ref: '#/components/schemas/DisputesRow'
      required:
      - next
      - results
    DueRange:
      type: object
      properties:
        low:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          nullable: true
          description: Null where there is no bound on this side.
        high:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          nullable: true
      required:
      - high
      - low
    Duel:
      type: object
      properties:
        winner:
          enum:
          - banker
          - player
          - push
          type: string
          description: |-
            * `banker` - banker
            * `player` - player
            * `push` - push
          x-spec-enum-id: 76b9f82d50cdbd3f
        reason:
          enum:
          - type
          - high_card
          - all_ranks
          - suit
          - set_rank
          - banker
          - push
          - joker
          - natural
          - big_joker
          type: string
          description: |-
            * `type` - type
            * `high_card` - high_card
            * `all_ranks` - all_ranks
            * `suit` - suit
            * `set_rank` - set_rank
            * `banker` - banker
            * `push` - push
            * `joker` - joker
            * `natural` - natural
            * `big_joker` - big_joker
          x-spec-enum-id: 3940c36f8462ef3e
        explanation:
          type: string
        multiplier:
          type: integer
          description: The winner's; 0 for a push.
        banker_card:
          type: string
          nullable: true
          description: Where two cards broke a tie, the banker's.
        player_card:
          type: string
          nullable: true
        banker:
          $ref: '#/components/schemas/Classification'
        player:
          $ref: '#/components/schemas/Classification'
      required:
      - banker
      - banker_card
      - explanation
      - multiplier
      - player
      - player_card
      - reason
      - winner
    Error:
      type: object
      properties:
        type:
          enum:
          - validation_error
          - client_error
          - server_error
          type: string
          description: |-
            * `validation_error` - validation_error
            * `client_error` - client_error
            * `server_error` - server_error
          x-spec-enum-id: a236345986c6c06b
        errors:
          type: array
          items:
            $ref: '#/components/schemas/ErrorItem'
      required:
      - errors
      - type
    ErrorItem:
      type: object
      properties:
        code:
          type: string
          description: Stable, and the same in every language.
        detail:
          type: string
        attr:
          type: string
          nullable: true
          description: The field at fault, such as `hands.1.cards`.
      required:
      - attr
      - code
      - detail
    Fairness:
      type: object
      properties:
        verdict:
          enum:
          - consistent
          - suspicious
          - too_few_rounds
          type: string
          description: |-
            * `consistent` - consistent
            * `suspicious` - suspicious
            * `too_few_rounds` - too_few_rounds
          x-spec-enum-id: e89779c097b0d829
        rounds:
          type: integer
        threshold:
          type: number
          format: double
          description: 1%, shared among the tests that ran.
        tests:
          type: array
          items:
            $ref: '#/components/schemas/FairnessTest'
        signs:
          type: array
          items:
            $ref: '#/components/schemas/Sign'
          description: Patterns in who got which hand. Empty unless one was found.
        questions:
          type: array
          items:
            $ref: '#/components/schemas/Question'
          description: No part of the verdict.
        rounds_searched:
          type: integer
          description: How many rounds the signs were looked for in.
        searching:
          type: boolean
          description: Whether the worker is looking for them. Ask again later.
        oddities:
          type: array
          items:
            type: string
          description: What is off, in sentences. Empty unless a test failed.
        suspects:
          type: array
          items:
            type: string
          description: Players whose hands are too strong for chance.
        too_weak:
          type: array
          items:
            type: string
          description: And too weak.
        players_tested:
          type: integer
        robot_strength:
          type: number
          format: double
          nullable: true
          description: The average hand, from 0 to 11.
        human_strength:
          type: number
          format: double
          nullable: true
        banker_win_rate:
          type: number
          format: double
          nullable: true
          description: 'Of duels. No part of the verdict: bidding raises it honestly.'
        banker_chance:
          type: number
          format: double
          nullable: true
          description: For a banker chosen blind.
        void:
          type: integer
          description: Void rounds, and withdrawn ones that were dealt here. None
            is tested.
        awaiting_odds:
          type: integer
          description: Rounds left out until their rules' odds are counted.
        unplayed_deals:
          type: integer
          nullable: true
          description: Committed to and not played. Null with `player` or `table`.
      required:
      - awaiting_odds
      - banker_chance
      - banker_win_rate
      - human_strength
      - oddities
      - players_tested
      - questions
      - robot_strength
      - rounds
      - rounds_searched
      - searching
      - signs
      - suspects
      - tests
      - threshold
      - too_weak
      - unplayed_deals
      - verdict
      - void
    FairnessPlayersRow:
      type: object
      properties:
        player:
          type: string
          description: Empty for hands whose player the log does not name.
        rounds:
          type: integer
          description: Void ones are left out.
        strength:
          type: number
          format: double
          description: On average.
        expected:
          type: number
          format: double
          description: By the exact odds.
        p_value:
          type: number
          format: double
          description: Two-sided, for this player alone.
        corrected_p_value:
          type: number
          format: double
          description: Times the number who were tested.
      required:
      - corrected_p_value
      - expected
      - p_value
      - player
      - rounds
      - strength
    FairnessPlayersRowList:
      type: object
      properties:
        next:
          type: string
          format: uri
          nullable: true
        results:
          type: array
          items:
            $ref: '#/components/schemas/FairnessPlayersRow'
      required:
      - next
      - results
    FairnessTest:
      type: object
      properties:
        test:
          enum:
          - hand_types
          - specials
          - cards
          - players
          - robots
          - heavy_boxes
          - steering
          - newcomers
          - big_bets
          - foresight
          - repeated_deals
          type: string
          description: |-
            * `hand_types` - hand_types
            * `specials` - specials
            * `cards` - cards
            * `players` - players
            * `robots` - robots
            * `heavy_boxes` - heavy_boxes
            * `steering` - steering
            * `newcomers` - newcomers
            * `big_bets` - big_bets
            * `foresight` - foresight
            * `repeated_deals` - repeated_deals
          x-spec-enum-id: d35c7ad4d4ea68c6
        p_value:
          type: number
          format: double
          nullable: true
          description: Null if the test had too little to go on.
        result:
          enum:
          - consistent
          - suspicious
          - not_run
          type: string
          description: |-
            * `consistent` - consistent
            * `suspicious` - suspicious
            * `not_run` - not_run
          x-spec-enum-id: 7ed98a1df7855686
      required:
      - p_value
      - result
      - test
    FindingsDailyRow:
      type: object
      properties:
        day:
          type: string
          format: date
          description: In the source's zone.
        wrong_type:
          type: integer
          description: Hands that the game called another type.
        wrong_payout:
          type: integer
          description: Hands that the game paid another amount.
        underpaid:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          description: By how much the game's payouts fell short.
        overpaid:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          description: By how much the game's payouts went over.
        still_owed:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          description: The part of `underpaid` that no correction has put right.
        still_overpaid:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          description: The part of `overpaid` that no correction has put right.
        wrong_winner:
          type: integer
          description: Hands with an unknown due that were paid the wrong way round.
        wrong_tax:
          type: integer
          description: Hands from which the game took another tax than the rules allow.
      required:
      - day
      - overpaid
      - still_overpaid
      - still_owed
      - underpaid
      - wrong_payout
      - wrong_tax
      - wrong_type
      - wrong_winner
    FindingsDailyRowList:
      type: object
      properties:
        next:
          type: string
          format: uri
          nullable: true
        results:
          type: array
          items:
            $ref: '#/components/schemas/FindingsDailyRow'
      required:
      - next
      - results
    FindingsRow:
      type: object
      properties:
        player:
          type: string
          description: Empty for hands whose player the log does not name.
        wrong_type:
          type: integer
          description: Hands that the game called another type.
        wrong_payout:
          type: integer
          description: Hands that the game paid another amount.
        underpaid:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          description: By how much the game's payouts fell short.
        overpaid:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          description: By how much the game's payouts went over.
        still_owed:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          description: The part of `underpaid` that no correction has put right.
        still_overpaid:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          description: The part of `overpaid` that no correction has put right.
        wrong_winner:
          type: integer
          description: Hands with an unknown due that were paid the wrong way round.
        wrong_tax:
          type: integer
          description: Hands from which the game took another tax than the rules allow.
      required:
      - overpaid
      - player
      - still_overpaid
      - still_owed
      - underpaid
      - wrong_payout
      - wrong_tax
      - wrong_type
      - wrong_winner
    FindingsRowList:
      type: object
      properties:
        next:
          type: string
          format: uri
          nullable: true
        results:
          type: array
          items:
            $ref: '#/components/schemas/FindingsRow'
      required:
      - next
      - results
    HandTypesRow:
      type: object
      properties:
        type:
          type: string
        seen:
          type: integer
        expected:
          type: number
          format: double
          nullable: true
          description: Null until the odds are counted.
        share:
          type: number
          format: double
          description: '`seen`, as a share of all.'
        chance:
          type: number
          format: double
          nullable: true
          description: '`expected`, as a share of all.'
      required:
      - chance
      - expected
      - seen
      - share
      - type
    HandTypesRowList:
      type: object
      properties:
        next:
          type: string
          format: uri
          nullable: true
        results:
          type: array
          items:
            $ref: '#/components/schemas/HandTypesRow'
      required:
      - next
      - results
    LinkWithWarnings:
      type: object
      properties:
        url:
          type: string
          format: uri
          description: Shown once. Whoever holds it sees the player's rounds.
        expires_at:
          type: string
          format: date-time
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
          description: The fields that were ignored, up to 20. Absent if there were
            none.
      required:
      - expires_at
      - url
    MarkRequest:
      type: object
      properties:
        player:
          type: string
          minLength: 1
          description: Marks only this player's entry. Without it, all are marked.
          maxLength: 100
    NewBettorRequest:
      type: object
      properties:
        player:
          type: string
          minLength: 1
          description: The game's stable id. A box has none, and a partial round may
            lack it.
          maxLength: 100
        display_name:
          type: string
          minLength: 1
          description: What table-mates see.
          maxLength: 100
        robot:
          type: boolean
        balance:
          oneOf:
          - type: number
          - type: string
          nullable: true
          minLength: 1
          description: From before the round.
        paid:
          oneOf:
          - type: number
          - type: string
          nullable: true
          minLength: 1
          description: The net result that the game booked.
        tax:
          oneOf:
          - type: number
          - type: string
          nullable: true
          minLength: 1
          description: The commission that the game says it took.
        bets:
          type: array
          items:
            $ref: '#/components/schemas/TableBetRequest'
          description: Required, unless the round is partial.
    NewDisputeRequest:
      type: object
      properties:
        round:
          type: integer
          maximum: 9223372036854775807
          minimum: 1
          format: int64
          description: Its id.
        ref:
          type: string
          minLength: 1
          description: In place of `round`.
          maxLength: 100
        player:
          type: string
          minLength: 1
          description: The game's id. Players may leave out their own.
          maxLength: 100
        message:
          type: string
          minLength: 1
          maxLength: 2000
      required:
      - message
    NewHandRequest:
      type: object
      properties:
        player:
          type: string
          minLength: 1
          description: The game's stable id. A box has none, and a partial round may
            lack it.
          maxLength: 100
        display_name:
          type: string
          minLength: 1
          description: What table-mates see.
          maxLength: 100
        robot:
          type: boolean
        balance:
          oneOf:
          - type: number
          - type: string
          nullable: true
          minLength: 1
          description: From before the round.
        paid:
          oneOf:
          - type: number
          - type: string
          nullable: true
          minLength: 1
          description: The net result that the game booked.
        tax:
          oneOf:
          - type: number
          - type: string
          nullable: true
          minLength: 1
          description: The commission that the game says it took.
        seat:
          type: integer
          minimum: 0
          description: By default, its position.
        banker:
          type: boolean
        cards:
          oneOf:
          - type: string
          - type: array
            items:
              oneOf:
              - type: string
              - type: integer
          minLength: 1
        bet:
          oneOf:
          - type: number
          - type: string
          nullable: true
          minLength: 1
        claimed_type:
          type: string
          minLength: 1
          description: What the game called the hand.
      required:
      - cards
    NewLinkRequest:
      type: object
      properties:
        player:
          type: string
          minLength: 1
          description: The game's id for the player.
          maxLength: 100
        round:
          type: integer
          maximum: 9223372036854775807
          minimum: 1
          format: int64
          nullable: true
          description: The id of the round to land on. Without it, the link lands
            on the player's history.
        ref:
          type: string
          nullable: true
          minLength: 1
          description: 'In place of `round`: its ref.'
          maxLength: 100
        expires_in:
          type: integer
          maximum: 2592000
          minimum: 1
          nullable: true
          default: 86400
          description: Seconds.
      required:
      - player
    NewRoundRequest:
      type: object
      properties:
        ref:
          type: string
          minLength: 1
          description: The game's own id. Sending it again is safe.
          maxLength: 100
        played_at:
          type: string
          format: date-time
          description: Without an offset, in the source's zone.
        table:
          type: string
          minLength: 1
          maxLength: 100
        rules:
          oneOf:
          - type: string
          - type: object
          minLength: 1
          description: A name or options; by default the source's.
        card_codes:
          oneOf:
          - type: string
          - type: object
          minLength: 1
          description: The scheme, where cards are numbers.
        bid:
          type: integer
          maximum: 100
          minimum: 1
        partial:
          type: boolean
          description: Players, bets and the bid may be missing, and are then unknown.
        hands_dealt:
          type: integer
          description: How many sat, if hands are missing.
        rules_options:
          type: object
          additionalProperties: {}
          description: As a stored round has them.
        hands:
          type: array
          items:
            $ref: '#/components/schemas/NewHandRequest'
        bettors:
          type: array
          items:
            $ref: '#/components/schemas/NewBettorRequest'
          description: Up to 5,000, who back shared hands.
      required:
      - hands
      - played_at
      - ref
    Odds:
      type: object
      properties:
        rules:
          type: string
        sha256:
          type: string
          description: Of every hand's type code.
        hands:
          type: integer
        counts:
          type: object
          additionalProperties:
            type: integer
          description: Hands by type, weakest first.
        duels:
          type: integer
          description: Ordered pairs of hands that share no card.
        banker_wins:
          type: integer
        pushes:
          type: integer
        player_wins:
          type: integer
        banker_gains:
          type: integer
          description: The winner's multiplier, summed over the banker's wins.
        player_gains:
          type: integer
      required:
      - banker_gains
      - banker_wins
      - counts
      - duels
      - hands
      - player_gains
      - player_wins
      - pushes
      - rules
      - sha256
    OwedRoundsRow:
      type: object
      properties:
        ref:
          type: string
        round:
          type: integer
          description: Its id.
        player:
          type: string
          description: Empty for hands whose player the log does not name.
        uncorrected:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          description: Wrong payouts that no correction has put right.
        unapplied:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          description: Corrections that the game has yet to book.
        total:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          description: Above zero, the player is to get it; below, to give it back.
      required:
      - player
      - ref
      - round
      - total
      - unapplied
      - uncorrected
    OwedRoundsRowList:
      type: object
      properties:
        next:
          type: string
          format: uri
          nullable: true
        results:
          type: array
          items:
            $ref: '#/components/schemas/OwedRoundsRow'
      required:
      - next
      - results
    OwedRow:
      type: object
      properties:
        player:
          type: string
          description: Empty for hands whose player the log does not name.
        uncorrected:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          description: Wrong payouts that no correction has put right.
        unapplied:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          description: Corrections that the game has yet to book.
        total:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          description: Above zero, the player is to get it; below, to give it back.
        uncorrected_rounds:
          type: integer
          description: The rounds behind `uncorrected`.
        unapplied_rounds:
          type: integer
          description: The rounds behind `unapplied`.
      required:
      - player
      - total
      - unapplied
      - unapplied_rounds
      - uncorrected
      - uncorrected_rounds
    OwedRowList:
      type: object
      properties:
        next:
          type: string
          format: uri
          nullable: true
        results:
          type: array
          items:
            $ref: '#/components/schemas/OwedRow'
      required:
      - next
      - results
    PlayBettorRequest:
      type: object
      properties:
        player:
          type: string
          minLength: 1
          description: The game's stable id. A box has none, and a partial round may
            lack it.
          maxLength: 100
        display_name:
          type: string
          minLength: 1
          description: What table-mates see.
          maxLength: 100
        robot:
          type: boolean
        balance:
          oneOf:
          - type: number
          - type: string
          nullable: true
          minLength: 1
          description: From before the round.
        bets:
          type: array
          items:
            $ref: '#/components/schemas/TableBetRequest'
          description: Required, unless the round is partial.
    PlayHandRequest:
      type: object
      properties:
        player:
          type: string
          minLength: 1
          description: The game's stable id. A box has none, and a partial round may
            lack it.
          maxLength: 100
        display_name:
          type: string
          minLength: 1
          description: What table-mates see.
          maxLength: 100
        robot:
          type: boolean
        balance:
          oneOf:
          - type: number
          - type: string
          nullable: true
          minLength: 1
          description: From before the round.
        seat:
          type: integer
          minimum: 0
          description: By default, its position.
        banker:
          type: boolean
        bet:
          oneOf:
          - type: number
          - type: string
          nullable: true
          minLength: 1
        client_seed:
          type: string
          description: Hashed as sent.
          maxLength: 2000
      required:
      - client_seed
    PlayRequest:
      type: object
      properties:
        ref:
          type: string
          minLength: 1
          description: The game's own id. Sending it again is safe.
          maxLength: 100
        played_at:
          type: string
          format: date-time
          description: Without an offset, in the source's zone.
        table:
          type: string
          minLength: 1
          maxLength: 100
        rules:
          oneOf:
          - type: string
          - type: object
          minLength: 1
          description: A name or options; by default the source's.
        bid:
          type: integer
          maximum: 100
          minimum: 1
        rules_options:
          type: object
          additionalProperties: {}
          description: As a stored round has them.
        hands:
          type: array
          items:
            $ref: '#/components/schemas/PlayHandRequest'
        bettors:
          type: array
          items:
            $ref: '#/components/schemas/PlayBettorRequest'
          description: For shared hands.
      required:
      - hands
      - played_at
      - ref
    PlayersRow:
      type: object
      properties:
        player:
          type: string
          description: Empty for hands whose player the log does not name.
        rounds:
          type: integer
          description: Void ones are left out.
        wins:
          type: integer
        win_rate:
          type: number
          format: double
          nullable: true
        bet:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          description: The player's own stakes.
        net:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          description: What was paid, with every correction.
        due:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          description: What the rules say.
        void:
          type: integer
        banker_rounds:
          type: integer
        banker_wins:
          type: integer
        banker_win_rate:
          type: number
          format: double
          nullable: true
        banker_net:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
        player_rounds:
          type: integer
        player_wins:
          type: integer
        player_win_rate:
          type: number
          format: double
          nullable: true
        player_net:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
      required:
      - banker_net
      - banker_rounds
      - banker_win_rate
      - banker_wins
      - bet
      - due
      - net
      - player
      - player_net
      - player_rounds
      - player_win_rate
      - player_wins
      - rounds
      - void
      - win_rate
      - wins
    PlayersRowList:
      type: object
      properties:
        next:
          type: string
          format: uri
          nullable: true
        results:
          type: array
          items:
            $ref: '#/components/schemas/PlayersRow'
      required:
      - next
      - results
    ProvenCorrection:
      type: object
      properties:
        entry:
          type: string
          description: The entry's bytes, in base64.
        index:
          type: integer
        proof:
          type: array
          items:
            type: string
          description: Base64 hashes, from the leaf upward.
        postings:
          type: array
          items:
            $ref: '#/components/schemas/ProvenEntry'
          description: 'In a shared round: the amounts shown.'
      required:
      - entry
      - index
      - proof
    ProvenEntry:
      type: object
      properties:
        entry:
          type: string
          description: The entry's bytes, in base64.
        index:
          type: integer
        proof:
          type: array
          items:
            type: string
          description: Base64 hashes, from the leaf upward.
      required:
      - entry
      - index
      - proof
    PublishedKey:
      type: object
      properties:
        key:
          type: string
        replaced_at:
          type: string
          format: date-time
          nullable: true
          description: Null for the key in use.
      required:
      - key
      - replaced_at
    PublishedKeys:
      type: object
      properties:
        keys:
          type: array
          items:
            $ref: '#/components/schemas/PublishedKey'
      required:
      - keys
    Question:
      type: object
      properties:
        question:
          type: string
          description: '`balance_gaps` or `missing_rounds`.'
        rounds:
          type: integer
        points:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
        text:
          type: string
      required:
      - points
      - question
      - rounds
      - text
    Receipt:
      type: object
      properties:
        entry:
          type: string
          description: The entry's bytes, in base64.
        index:
          type: integer
        proof:
          type: array
          items:
            type: string
          description: Base64 hashes, from the leaf upward.
        checkpoint:
          type: string
          description: The signed head that every proof leads to.
        corrections:
          type: array
          items:
            $ref: '#/components/schemas/ProvenCorrection'
        bettors:
          type: array
          items:
            $ref: '#/components/schemas/ProvenEntry'
          description: 'In a shared round: the bettors shown.'
        totals:
          type: array
          items:
            $ref: '#/components/schemas/ProvenEntry'
          description: 'In a shared round: the sums that are shown.'
        deal:
          allOf:
          - $ref: '#/components/schemas/ProvenEntry'
          description: 'For a round dealt here: its commitment''s entry.'
      required:
      - checkpoint
      - corrections
      - entry
      - index
      - proof
    Refusal:
      type: object
      properties:
        import:
          type: integer
          nullable: true
        id:
          type: integer
        source:
          type: string
        ref:
          type: string
          nullable: true
          description: This and the next two are null where they could not be read.
        table:
          type: string
          nullable: true
        played_at:
          type: string
          format: date-time
          nullable: true
        code:
          enum:
          - malformed
          - too_long
          - missing_field
          - unknown_rules
          - bad_time
          - bad_amount
          - bad_value
          - unsupported
          - bad_card
          - card_count
          - seat_count
          - banker_count
          - duplicate_player
          - duplicate_card
          - conflict
          type: string
          description: |-
            * `malformed` - malformed
            * `too_long` - too_long
            * `missing_field` - missing_field
            * `unknown_rules` - unknown_rules
            * `bad_time` - bad_time
            * `bad_amount` - bad_amount
            * `bad_value` - bad_value
            * `unsupported` - unsupported
            * `bad_card` - bad_card
            * `card_count` - card_count
            * `seat_count` - seat_count
            * `banker_count` - banker_count
            * `duplicate_player` - duplicate_player
            * `duplicate_card` - duplicate_card
            * `conflict` - conflict
          x-spec-enum-id: 1c15a8556136338e
        detail:
          type: string
        raw:
          type: string
          description: The round as it arrived.
        at:
          type: string
          format: date-time
          description: When it was first refused. The same refusal is kept only once.
        by:
          type: string
        log_index:
          type: integer
      required:
      - at
      - by
      - code
      - detail
      - id
      - import
      - log_index
      - played_at
      - raw
      - ref
      - source
      - table
    RefusalList:
      type: object
      properties:
        next:
          type: string
          format: uri
          nullable: true
        results:
          type: array
          items:
            $ref: '#/components/schemas/Refusal'
      required:
      - next
      - results
    Replay:
      type: object
      properties:
        steps:
          type: array
          items:
            $ref: '#/components/schemas/ReplayStep'
      required:
      - steps
    ReplayStep:
      type: object
      properties:
        number:
          type: integer
          description: The round page's `?step=`.
        kind:
          enum:
          - bets
          - deal
          - reveal
          - compare
          - payout
          type: string
          description: |-
            * `bets` - bets
            * `deal` - deal
            * `reveal` - reveal
            * `compare` - compare
            * `payout` - payout
          x-spec-enum-id: ae2d367b7e153ae8
        title:
          type: string
        text:
          type: string
        seat:
          type: integer
          nullable: true
        type:
          enum:
          - no_niu
          - niu_1
          - niu_2
          - niu_3
          - niu_4
          - niu_5
          - niu_6
          - niu_7
          - niu_8
          - niu_9
          - niu_niu
          - silver
          - gold
          - bomb
          - five_small
          - straight
          - flush
          - full_house
          - straight_flush
          type: string
          x-spec-enum-id: 98f45cb6e6ec132d
          description: |-
            reveal

            * `no_niu` - no_niu
            * `niu_1` - niu_1
            * `niu_2` - niu_2
            * `niu_3` - niu_3
            * `niu_4` - niu_4
            * `niu_5` - niu_5
            * `niu_6` - niu_6
            * `niu_7` - niu_7
            * `niu_8` - niu_8
            * `niu_9` - niu_9
            * `niu_niu` - niu_niu
            * `silver` - silver
            * `gold` - gold
            * `bomb` - bomb
            * `five_small` - five_small
            * `straight` - straight
            * `flush` - flush
            * `full_house` - full_house
            * `straight_flush` - straight_flush
        ten:
          type: array
          items:
            type: string
          description: reveal
        rest:
          type: array
          items:
            type: string
          description: reveal
        stand_ins:
          type: object
          additionalProperties:
            type: string
          description: 'reveal: the card that each wild joker stood for.'
        outcome:
          enum:
          - win
          - lose
          - push
          type: string
          x-spec-enum-id: 6dbe220f6e599041
          description: |-
            compare

            * `win` - win
            * `lose` - lose
            * `push` - push
        reason:
          type: string
          description: 'compare: what decided it.'
        hands:
          type: array
          items:
            type: object
            additionalProperties: {}
          description: 'bets, deal, payout: each one''s bet, cards or amounts.'
        bettors:
          type: array
          items:
            type: object
            additionalProperties: {}
          description: 'payout: the amounts of each that you may see.'
      required:
      - kind
      - number
      - seat
      - text
      - title
    RoundDeal:
      type: object
      properties:
        commitment:
          type: string
        server_seed:
          type: string
        client_seeds:
          type: array
          items:
            type: string
      required:
      - client_seeds
      - commitment
      - server_seed
    RoundFinding:
      type: object
      properties:
        code:
          enum:
          - wrong_type
          - wrong_payout
          - wrong_winner
          - wrong_tax
          type: string
          description: |-
            * `wrong_type` - wrong_type
            * `wrong_payout` - wrong_payout
            * `wrong_winner` - wrong_winner
            * `wrong_tax` - wrong_tax
          x-spec-enum-id: 659db46ac97e701b
        seat:
          type: integer
        detail:
          type: string
      required:
      - code
      - detail
      - seat
    RoundSettlement:
      type: object
      properties:
        kind:
          enum:
          - original
          - resettle
          - top_up
          - adjust
          - void
          - withdraw
          - carried
          - awarded
          type: string
          description: |-
            * `original` - original
            * `resettle` - resettle
            * `top_up` - top_up
            * `adjust` - adjust
            * `void` - void
            * `withdraw` - withdraw
            * `carried` - carried
            * `awarded` - awarded
          x-spec-enum-id: a74975cc078a24ac
        at:
          type: string
          format: date-time
        by:
          type: string
        proposed_by:
          type: string
          nullable: true
          description: Where `by` was the second auditor.
        reason:
          type: string
        owed:
          type: boolean
          description: Whether the game still has to apply some of it.
        applied_at:
          type: string
          format: date-time
          nullable: true
        applied_seats:
          type: array
          items:
            type: integer
          description: The seats whose entries are applied.
        house:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          nullable: true
          description: Null where some entries are unknown, or not yours to see.
        entries:
          type: array
          items:
            $ref: '#/components/schemas/SettlementEntry'
          description: Each amount is to be added to the player's points.
        id:
          type: integer
          nullable: true
          description: The correction's; null for the original.
      required:
      - applied_at
      - applied_seats
      - at
      - by
      - entries
      - house
      - id
      - kind
      - owed
      - proposed_by
      - reason
    RuleSet:
      type: object
      properties:
        name:
          type: string
        version:
          type: integer
        preset:
          type: boolean
        fingerprint:
          type: string
        options:
          type: object
          additionalProperties: {}
          description: The differences from classic, in normal form.
        all_options:
          type: object
          additionalProperties: {}
        odds:
          allOf:
          - $ref: '#/components/schemas/Odds'
          nullable: true
          description: Null until the worker has counted them.
      required:
      - all_options
      - fingerprint
      - name
      - odds
      - options
      - preset
      - version
    RuleSetList:
      type: object
      properties:
        next:
          type: string
          format: uri
          nullable: true
        results:
          type: array
          items:
            $ref: '#/components/schemas/RuleSet'
      required:
      - next
      - results
    SettleRequest:
      type: object
      properties:
        rules:
          oneOf:
          - type: string
          - type: object
          minLength: 1
          description: A preset's name or options; by default classic.
        card_codes:
          oneOf:
          - type: string
          - type: object
          minLength: 1
          description: The scheme, where cards are numbers.
        hands:
          type: array
          items:
            $ref: '#/components/schemas/TableHandRequest'
        bettors:
          type: array
          items:
            $ref: '#/components/schemas/TableBettorRequest'
          description: 'For shared hands: up to 5,000 who back the boxes in `hands`.'
        bid:
          type: integer
          maximum: 100
          minimum: 1
      required:
      - hands
    SettledBet:
      type: object
      properties:
        seat:
          type: integer
        bet:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
        kind:
          type: string
          nullable: true
        result:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          description: Before commission.
      required:
      - bet
      - kind
      - result
      - seat
    SettledBettor:
      type: object
      properties:
        player:
          type: string
          nullable: true
        bets:
          type: array
          items:
            $ref: '#/components/schemas/SettledBet'
        due:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          description: The net result, after commission.
        commission:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
        explanation:
          type: string
      required:
      - bets
      - commission
      - due
      - explanation
      - player
    SettledHand:
      type: object
      properties:
        player:
          type: string
          nullable: true
        banker:
          type: boolean
        cards:
          type: string
        type:
          enum:
          - no_niu
          - niu_1
          - niu_2
          - niu_3
          - niu_4
          - niu_5
          - niu_6
          - niu_7
          - niu_8
          - niu_9
          - niu_niu
          - silver
          - gold
          - bomb
          - five_small
          - straight
          - flush
          - full_house
          - straight_flush
          type: string
          description: |-
            * `no_niu` - no_niu
            * `niu_1` - niu_1
            * `niu_2` - niu_2
            * `niu_3` - niu_3
            * `niu_4` - niu_4
            * `niu_5` - niu_5
            * `niu_6` - niu_6
            * `niu_7` - niu_7
            * `niu_8` - niu_8
            * `niu_9` - niu_9
            * `niu_niu` - niu_niu
            * `silver` - silver
            * `gold` - gold
            * `bomb` - bomb
            * `five_small` - five_small
            * `straight` - straight
            * `flush` - flush
            * `full_house` - full_house
            * `straight_flush` - straight_flush
          x-spec-enum-id: 98f45cb6e6ec132d
        outcome:
          enum:
          - win
          - lose
          - push
          - null
          type: string
          description: |-
            * `win` - win
            * `lose` - lose
            * `push` - push
          x-spec-enum-id: 6dbe220f6e599041
          nullable: true
        reason:
          enum:
          - type
          - high_card
          - all_ranks
          - suit
          - set_rank
          - banker
          - push
          - joker
          - natural
          - big_joker
          - null
          type: string
          description: |-
            * `type` - type
            * `high_card` - high_card
            * `all_ranks` - all_ranks
            * `suit` - suit
            * `set_rank` - set_rank
            * `banker` - banker
            * `push` - push
            * `joker` - joker
            * `natural` - natural
            * `big_joker` - big_joker
          x-spec-enum-id: 3940c36f8462ef3e
          nullable: true
        due:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          description: The net result, after commission.
        commission:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
        explanation:
          type: string
      required:
      - banker
      - cards
      - commission
      - due
      - explanation
      - outcome
      - player
      - reason
      - type
    SettledTable:
      type: object
      properties:
        hands:
          type: array
          items:
            $ref: '#/components/schemas/SettledHand'
        bettors:
          type: array
          items:
            $ref: '#/components/schemas/SettledBettor'
          description: For shared hands, where a box's due is 0.
        commission:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          description: The dues and this sum to zero.
      required:
      - commission
      - hands
    SettlementEntry:
      type: object
      properties:
        seat:
          type: integer
        player:
          type: string
          nullable: true
        amount:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
      required:
      - amount
      - player
      - seat
    Sign:
      type: object
      properties:
        sign:
          enum:
          - steering
          - newcomers
          - big_bets
          - foresight
          - repeated_deals
          type: string
          description: |-
            * `steering` - steering
            * `newcomers` - newcomers
            * `big_bets` - big_bets
            * `foresight` - foresight
            * `repeated_deals` - repeated_deals
          x-spec-enum-id: 466b721abaaf560f
        p_value:
          type: number
          format: double
        players:
          type: array
          items:
            type: string
          description: Only `foresight` names any.
        text:
          type: string
          description: What is off, and by how much.
        points:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          description: Roughly how many it moved.
        refs:
          type: array
          items:
            type: string
          description: The rounds that weigh most.
      required:
      - p_value
      - players
      - points
      - refs
      - sign
      - text
    StoredBet:
      type: object
      properties:
        seat:
          type: integer
          description: The box's.
        bet:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          nullable: true
        kind:
          type: string
          nullable: true
      required:
      - bet
      - kind
      - seat
    StoredBettor:
      type: object
      properties:
        due:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          nullable: true
          description: What the rules say; null where the log allows only a range.
        due_range:
          allOf:
          - $ref: '#/components/schemas/DueRange'
          nullable: true
          description: That range; null where `due` is known.
        paid:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          nullable: true
          description: What the game said; null where it was not reported.
        tax:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          nullable: true
          description: The commission that the game said it took.
        net:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          nullable: true
          description: The sum of its entries in all settlements; null if there are
            none.
        seat:
          type: integer
          description: Findings and settlements go by it. A bettor's is a number after
            the hands'.
        player:
          type: string
          nullable: true
          description: A player gets table-mates' display names here. Null if it has
            none.
        display_name:
          type: string
          nullable: true
        robot:
          type: boolean
          nullable: true
        balance:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          nullable: true
        bets:
          type: array
          items:
            $ref: '#/components/schemas/StoredBet'
          nullable: true
          description: Null where a partial round does not give them.
      required:
      - balance
      - bets
      - display_name
      - due
      - due_range
      - net
      - paid
      - player
      - robot
      - seat
      - tax
    StoredHand:
      type: object
      properties:
        due:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          nullable: true
          description: What the rules say; null where the log allows only a range.
        due_range:
          allOf:
          - $ref: '#/components/schemas/DueRange'
          nullable: true
          description: That range; null where `due` is known.
        paid:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          nullable: true
          description: What the game said; null where it was not reported.
        tax:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          nullable: true
          description: The commission that the game said it took.
        net:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          nullable: true
          description: The sum of its entries in all settlements; null if there are
            none.
        seat:
          type: integer
          description: Findings and settlements go by it. A bettor's is a number after
            the hands'.
        player:
          type: string
          nullable: true
          description: A player gets table-mates' display names here. Null if it has
            none.
        display_name:
          type: string
          nullable: true
        robot:
          type: boolean
          nullable: true
        balance:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          nullable: true
        banker:
          type: boolean
        cards:
          type: string
        bet:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          nullable: true
        type:
          enum:
          - no_niu
          - niu_1
          - niu_2
          - niu_3
          - niu_4
          - niu_5
          - niu_6
          - niu_7
          - niu_8
          - niu_9
          - niu_niu
          - silver
          - gold
          - bomb
          - five_small
          - straight
          - flush
          - full_house
          - straight_flush
          type: string
          description: |-
            * `no_niu` - no_niu
            * `niu_1` - niu_1
            * `niu_2` - niu_2
            * `niu_3` - niu_3
            * `niu_4` - niu_4
            * `niu_5` - niu_5
            * `niu_6` - niu_6
            * `niu_7` - niu_7
            * `niu_8` - niu_8
            * `niu_9` - niu_9
            * `niu_niu` - niu_niu
            * `silver` - silver
            * `gold` - gold
            * `bomb` - bomb
            * `five_small` - five_small
            * `straight` - straight
            * `flush` - flush
            * `full_house` - full_house
            * `straight_flush` - straight_flush
          x-spec-enum-id: 98f45cb6e6ec132d
        outcome:
          enum:
          - win
          - lose
          - push
          - null
          type: string
          description: |-
            * `win` - win
            * `lose` - lose
            * `push` - push
          x-spec-enum-id: 6dbe220f6e599041
          nullable: true
        claimed_type:
          type: string
          nullable: true
        staked:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          nullable: true
          description: For a box of a shared round, all the points on it.
      required:
      - balance
      - banker
      - bet
      - cards
      - claimed_type
      - display_name
      - due
      - due_range
      - net
      - outcome
      - paid
      - player
      - robot
      - seat
      - staked
      - tax
      - type
    StoredRound:
      type: object
      properties:
        import:
          type: integer
          nullable: true
        id:
          type: integer
        source:
          type: string
        ref:
          type: string
        played_at:
          type: string
          format: date-time
        table:
          type: string
        rules:
          type: string
        rules_version:
          type: integer
        rules_options:
          type: object
          additionalProperties: {}
          description: The differences from classic.
        bid:
          type: integer
          nullable: true
          description: Null where a partial round does not give it.
        partial:
          type: boolean
          description: A player, a bet, the bid or a hand is missing, or some bettors
            are left out.
        hands_dealt:
          type: integer
          nullable: true
          description: In a partial round, how many sat.
        status:
          enum:
          - ok
          - partly_checked
          - flagged
          - accepted
          - corrected
          - void
          - withdrawn
          type: string
          description: |-
            * `ok` - ok
            * `partly_checked` - partly_checked
            * `flagged` - flagged
            * `accepted` - accepted
            * `corrected` - corrected
            * `void` - void
            * `withdrawn` - withdrawn
          x-spec-enum-id: 6cc57f175bc27cf9
        unchecked:
          type: boolean
          description: No payout was reported, so none was checked.
        commission:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          description: In a partial round, as much of it as is known.
        hands:
          type: array
          items:
            $ref: '#/components/schemas/StoredHand'
        bettors:
          type: array
          items:
            $ref: '#/components/schemas/StoredBettor'
          nullable: true
          description: Null if seated. A player gets only their own.
        bettor_count:
          type: integer
          nullable: true
          description: How many there are in all.
        findings:
          type: array
          items:
            $ref: '#/components/schemas/RoundFinding'
        settlements:
          type: array
          items:
            $ref: '#/components/schemas/RoundSettlement'
        log_index:
          type: integer
        replaces:
          type: integer
          nullable: true
          description: The id of the withdrawn round whose place this one took.
        replaced_by:
          type: integer
          nullable: true
        deal:
          allOf:
          - $ref: '#/components/schemas/RoundDeal'
          nullable: true
      required:
      - bettor_count
      - bettors
      - bid
      - commission
      - deal
      - findings
      - hands
      - hands_dealt
      - id
      - import
      - log_index
      - partial
      - played_at
      - ref
      - replaced_by
      - replaces
      - rules
      - rules_options
      - rules_version
      - settlements
      - source
      - status
      - table
      - unchecked
    StoredRoundList:
      type: object
      properties:
        next:
          type: string
          format: uri
          nullable: true
        results:
          type: array
          items:
            $ref: '#/components/schemas/StoredRound'
      required:
      - next
      - results
    StoredRoundWithWarnings:
      type: object
      properties:
        import:
          type: integer
          nullable: true
        id:
          type: integer
        source:
          type: string
        ref:
          type: string
        played_at:
          type: string
          format: date-time
        table:
          type: string
        rules:
          type: string
        rules_version:
          type: integer
        rules_options:
          type: object
          additionalProperties: {}
          description: The differences from classic.
        bid:
          type: integer
          nullable: true
          description: Null where a partial round does not give it.
        partial:
          type: boolean
          description: A player, a bet, the bid or a hand is missing, or some bettors
            are left out.
        hands_dealt:
          type: integer
          nullable: true
          description: In a partial round, how many sat.
        status:
          enum:
          - ok
          - partly_checked
          - flagged
          - accepted
          - corrected
          - void
          - withdrawn
          type: string
          description: |-
            * `ok` - ok
            * `partly_checked` - partly_checked
            * `flagged` - flagged
            * `accepted` - accepted
            * `corrected` - corrected
            * `void` - void
            * `withdrawn` - withdrawn
          x-spec-enum-id: 6cc57f175bc27cf9
        unchecked:
          type: boolean
          description: No payout was reported, so none was checked.
        commission:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          description: In a partial round, as much of it as is known.
        hands:
          type: array
          items:
            $ref: '#/components/schemas/StoredHand'
        bettors:
          type: array
          items:
            $ref: '#/components/schemas/StoredBettor'
          nullable: true
          description: Null if seated. A player gets only their own.
        bettor_count:
          type: integer
          nullable: true
          description: How many there are in all.
        findings:
          type: array
          items:
            $ref: '#/components/schemas/RoundFinding'
        settlements:
          type: array
          items:
            $ref: '#/components/schemas/RoundSettlement'
        log_index:
          type: integer
        replaces:
          type: integer
          nullable: true
          description: The id of the withdrawn round whose place this one took.
        replaced_by:
          type: integer
          nullable: true
        deal:
          allOf:
          - $ref: '#/components/schemas/RoundDeal'
          nullable: true
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
          description: The fields that were ignored, up to 20. Absent if there were
            none.
      required:
      - bettor_count
      - bettors
      - bid
      - commission
      - deal
      - findings
      - hands
      - hands_dealt
      - id
      - import
      - log_index
      - partial
      - played_at
      - ref
      - replaced_by
      - replaces
      - rules
      - rules_options
      - rules_version
      - settlements
      - source
      - status
      - table
      - unchecked
    TableBetRequest:
      type: object
      properties:
        seat:
          type: integer
          minimum: 1
          description: The box's place in `hands`, from 1.
        bet:
          oneOf:
          - type: number
          - type: string
          nullable: true
          minLength: 1
        kind:
          type: string
          minLength: 1
          description: One of the rules' `bet_kinds`.
      required:
      - bet
      - seat
    TableBettorRequest:
      type: object
      properties:
        player:
          type: string
          minLength: 1
          maxLength: 100
        bets:
          type: array
          items:
            $ref: '#/components/schemas/TableBetRequest'
      required:
      - bets
    TableHandRequest:
      type: object
      properties:
        cards:
          oneOf:
          - type: string
          - type: array
            items:
              oneOf:
              - type: string
              - type: integer
          minLength: 1
        player:
          type: string
          minLength: 1
          maxLength: 100
        banker:
          type: boolean
        bet:
          oneOf:
          - type: number
          - type: string
          nullable: true
          minLength: 1
          description: With no bets at all, the round is only judged.
        balance:
          oneOf:
          - type: number
          - type: string
          nullable: true
          minLength: 1
          description: From before the round; it counts only under a cap.
      required:
      - cards
    TablesRow:
      type: object
      properties:
        table:
          type: string
          description: Empty for rounds that name none.
        rounds:
          type: integer
          description: Void ones are left out.
        bet:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          description: With `player`, their own stakes.
        net:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          description: The sum of the known nets; with `player`, their own.
        commission:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          nullable: true
        house:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          nullable: true
          description: What the nets leave over.
        unexplained:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          nullable: true
          description: Dues less nets.
        flagged:
          type: integer
          description: Rounds that are still flagged.
        void:
          type: integer
        unchecked:
          type: integer
          description: Rounds in which the game reported no payout.
        partly_checked:
          type: integer
        unexplained_tax:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          nullable: true
          description: Under rules with no commission.
        rounded_up:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          nullable: true
          description: Payouts above their dues, within the tolerance.
        rounded_down:
          type: string
          pattern: ^-?\d+\.\d\d$
          example: '10.00'
          nullable: true
          description: And below them.
      required:
      - bet
      - commission
      - flagged
      - house
      - net
      - partly_checked
      - rounded_down
      - rounded_up
      - rounds
      - table
      - unchecked
      - unexplained
      - unexplained_tax
      - void
    TablesRowList:
      type: object
      properties:
        next:
          type: string
          format: uri
          nullable: true
        results:
          type: array
          items:
            $ref: '#/components/schemas/TablesRow'
      required:
      - next
      - results
    Warning:
      type: object
      properties:
        code:
          enum:
          - ignored_field
          type: string
          description: '* `ignored_field` - ignored_field'
          x-spec-enum-id: 304ecba611f4a885
        detail:
          type: string
        attr:
          type: string
          description: Where the field first appears, such as `hands.1.payout`.
      required:
      - attr
      - code
      - detail
  securitySchemes:
    browser:
      type: apiKey
      in: cookie
      name: sessionid
    key:
      type: http
      scheme: bearer
      description: A key from the create_key command.
