# An invented transcript, for benchmarks.

# transcript MEGABYTES: Claude Code's lines. A reply has three blocks, and its tool's result, which is C source of
# about 4 KB and at most 30, is stored twice.
transcript() {
    cat "$(dirname "${BASH_SOURCE[0]}")"/../../pipeline/*/*.c | jq -R . | LC_ALL=C mawk -v limit="$1" '
        { source[NR] = substr($0, 2, length($0) - 2) "\\n" }
        function text(size,    at, out) {
            for (at = int(rand() * NR); length(out) < size; at++) out = out source[at % NR + 1]
            return out
        }
        function line(body) {
            body = "{\"parentUuid\":\"" uuid "\",\"isSidechain\":false," body ",\"uuid\":\"" uuid "\"," tail
            print body
            bytes += length(body) + 1
        }
        END {
            srand(1)
            uuid = "7da81bae-7ab7-4025-8ac0-b4bce8bf4606"
            tail = "\"timestamp\":\"2027-01-01T10:00:00.000Z\",\"userType\":\"external\",\"entrypoint\":\"sdk-cli\"," \
                "\"cwd\":\"/work\",\"sessionId\":\"" uuid "\",\"version\":\"2.1.358\",\"gitBranch\":\"main\"}"
            for (i = 0; i < 997; i++) {
                size = 4000 * exp(2.4 * (rand() + rand() + rand() - 1.5))
                result[i] = text(size > 30000 ? 30000 : size)
                short[i] = text(600 * rand())
            }
            for (n = 1; bytes < limit * 1e6; n++) {
                block[1] = "{\"type\":\"thinking\",\"thinking\":\"" short[n % 997] "\",\"signature\":\"c2ln\"}"
                block[2] = "{\"type\":\"text\",\"text\":\"Trying the next tile size.\"}"
                block[3] = "{\"type\":\"tool_use\",\"id\":\"toolu_" n "\",\"name\":\"Bash\",\"input\":{\"command\":\"" short[n % 991] "\"}}"
                for (b = 1; b <= 3; b++)
                    line(sprintf("\"message\":{\"id\":\"msg_%024d\",", n) "\"type\":\"message\",\"role\":\"assistant\"," \
                        "\"model\":\"claude-opus-4-8\",\"content\":[" block[b] "],\"stop_reason\":\"tool_use\",\"stop_sequence\":null," \
                        "\"usage\":{\"input_tokens\":" n % 97 ",\"cache_creation_input_tokens\":" n % 1009 ",\"cache_read_input_tokens\":" \
                        n % 9001 ",\"output_tokens\":" n % 499 ",\"output_tokens_details\":{\"thinking_tokens\":0},\"server_tool_use\":" \
                        "{\"web_search_requests\":0,\"web_fetch_requests\":0},\"service_tier\":\"standard\",\"cache_creation\":" \
                        "{\"ephemeral_1h_input_tokens\":0,\"ephemeral_5m_input_tokens\":" n % 1009 "},\"inference_geo\":\"\"," \
                        "\"iterations\":[],\"speed\":\"standard\"}},\"requestId\":\"req_" n "\",\"type\":\"assistant\"")
                line("\"type\":\"user\",\"message\":{\"role\":\"user\",\"content\":[{\"tool_use_id\":\"toolu_" n "\",\"type\":\"tool_result\"," \
                    "\"content\":\"" result[n % 997] "\"}]},\"toolUseResult\":{\"stdout\":\"" result[n % 997] "\",\"stderr\":\"\"}")
                line("\"attachment\":{\"type\":\"total_tokens_reminder\",\"text\":\"" n " tokens left\"},\"type\":\"attachment\"")
                line("\"type\":\"api-request-blob\",\"message\":{\"role\":\"system\",\"content\":[{\"type\":\"text\",\"text\":\"" n "\"}]}")
                line("\"type\":\"api-request\",\"params\":{\"model\":\"claude-opus-4-8\",\"max_tokens\":64000,\"output_config\":{\"effort\":\"max\"}}")
            }
        }'
}
