package secret

import (
	"math/rand/v2"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// generate returns n of set's characters at random, the same on every run.
func generate(set class, n int, seed uint64) string {
	r := rand.New(rand.NewPCG(seed, uint64(n)))
	var s []byte
	for len(s) < n {
		if c := byte(r.IntN(128)); set.has(c) {
			s = append(s, c)
		}
	}
	return string(s)
}

func noise(n int) string { return generate(alnum, n, 1) }

func pem(label, separator string) string {
	lines := []string{"-----BEGIN " + label + "-----", generate(base64, 64, 1), generate(base64, 64, 2), "Zm9v", "-----END " + label + "-----"}
	return strings.Join(lines, separator)
}

// A sample is a credential within its context.
type sample struct{ kind, before, secret, after string }

func samples() []sample {
	const key = "PRIVATE KEY"
	signed := "eyJ" + noise(17) + ".eyJ" + noise(40) + "." + noise(43)
	return []sample{
		{"GitHub token", "use ", "ghp_" + noise(36), "."},
		{"GitHub token", "", "ghp_" + strings.Repeat("a", 36), ""},
		{"GitHub token", "鍵は", "ghp_" + noise(36), "です"},
		{"GitHub token", `"line\n`, "ghp_" + noise(36), `"`},
		{"GitHub token", "token = ", "github_pat_" + noise(22) + "_" + noise(59), ""},
		{"AWS access key", "", "AKIA" + generate(upper|digit, 16, 1), ""},
		{"Anthropic key", "export KEY=", "sk-ant-" + "api03-" + generate(base64URL, 95, 1), ""},
		{"OpenAI key", "Bearer ", "sk-proj-" + generate(base64URL, 156, 1), ""},
		{"Slack token", "", "xoxb-" + generate(digit, 12, 1) + "-" + noise(24), ""},
		{"Slack webhook", "https://", "hooks.slack.com/" + "services/T0123ABCD/B0123ABCD/" + noise(24), ""},
		{"Discord token", "", "MT" + noise(24) + "." + noise(6) + "." + noise(38), ""},
		{"Telegram bot token", "bot123456789:", "AA" + noise(33), "/send"},
		{"Stripe key", "", "sk_live_" + noise(24), ""},
		{"JWT", "Authorization: Bearer ", signed, ""},
		{"private key", "", pem("RSA "+key, "\n"), "\nafter"},
		{"private key", `{"private_key": "`, pem(key, `\n`), `\n"}`},
		{"private key", "> ", pem("OPENSSH "+key, "\r\n> "), ""},
		{"private key", "", "-----BEGIN PGP " + key + " BLOCK-----\nVersion: 2\n\n" + noise(64), "\nand there it was cut"},
		{"password in a URL", "postgres://app:", "hunter" + "22", "@db.example.com:5432/app"},
		{"password in a URL", "redis://:", "p@ss" + "-w0rd", "@cache"},
		{"password in a URL", "mysql://app:", "Kx9(" + "2m)q", "@db"},
		{"authorization header", `-H "Authorization: Bearer `, noise(40), `"`},
		{"authorization header", "Authorization: BEARER ", noise(40), ""},
		{"authorization header", "authorization: bEarer ", noise(40), ""},
		{"authorization header", "AUTHORIZATION: BASIC ", noise(23) + "=", ""},
		{"authorization header", "authorization: basic ", noise(23) + "=", ""},
		{"authorization header", "Authorization: Basic ", noise(23) + "=", ""},
		{"secret value", "aws_secret_access_key = ", noise(20) + "/" + noise(19), ""},
		{"secret value", `{"apiKey": "`, generate(hex, 32, 1), `"}`},
		{"secret value", "clientSecret := `", noise(200), "`"},
		{"secret value", `const authToken: string = "`, noise(32), `"`},
		{"secret value", "**API key**: ", noise(32), "."},
		{"secret value", "APIキー：", noise(32), "です"},
		{"secret value", "Name=x;AccountKey=", noise(86) + "==", ";Suffix=y"},
		{"secret value", "/v1?access_token=", noise(32), "&page=2"},
		{"password", "DB_PASSWORD='", "Tr0ub4" + "dor&3x!", "'"},
		{"password", "DB_PASS=", noise(20), ""},
		{"password", `password: "`, "k9(Xq2;" + "Lm7]Zp4", `"`},
		{"password", "login --password ", noise(20), " --verbose"},
	}
}

func TestRedact(t *testing.T) {
	for _, s := range samples() {
		text := "first line\n" + s.before + s.secret + s.after
		start := len("first line\n" + s.before)
		want := Finding{s.kind, 2, start, start + len(s.secret)}
		got, found := Redact(text)
		if len(found) != 1 || found[0] != want || got != text[:start]+"[REDACTED "+s.kind+"]"+s.after {
			t.Errorf("Redact(%q) = %q, %+v; want %+v", text, got, found, want)
		}
	}
}

func TestFind_EveryPrefix(t *testing.T) {
	for _, f := range formats {
		if f.kind == "Discord token" {
			continue // its body has a shape, and a sample of its own
		}
		for prefix := range strings.FieldsSeq(f.prefixes) {
			token := prefix + generate(f.body&^dot, f.least, 3)
			if found := Find("(" + token + ")"); len(found) != 1 || found[0] != (Finding{f.kind, 1, 1, 1 + len(token)}) {
				t.Errorf("Find(%q) = %+v, want a %s", token, found, f.kind)
			}
			if found := Find(prefix + strings.Repeat("X", f.least)); found != nil {
				t.Errorf("a placeholder after %q is found as %+v", prefix, found)
			}
		}
	}
}

func TestFind_RandomValues(t *testing.T) {
	const tries = 2000
	for _, set := range []class{alnum, hex, base64 &^ equals, lower | digit, upper | digit} {
		missed := 0
		for seed := range uint64(tries) {
			if Find("API_KEY="+generate(set, 32, seed)) == nil {
				missed++
			}
		}
		if t.Logf("missed %d of %d like %s", missed, tries, generate(set, 32, 0)); missed > tries/100 {
			t.Fail()
		}
	}
}

func TestFind_Passes(t *testing.T) {
	for _, text := range []string{
		"risk-assessment-for-payment-service", "sk-learn-is-a-machine-learning-library-for-python", "sk-proj-roadmap-for-the-next-quarter",
		"commit " + generate(hex, 40, 1), "sha256: " + generate(hex, 64, 1), "token: 3f2b8c1e-9d4a-4e6f-8a7b-1c2d3e4f5a6b",
		"API_KEY=<your-key>", "API_KEY=your_api_key_goes_here_12345", "API_KEY=${OPENAI_API_KEY}", "token: $GITHUB_TOKEN_2",
		`password = os.Getenv("PW")`, "secret = base64.b64decode(s3Obj)", "token = oauth2Client.accessToken", "password: hunter2",
		"secret: prod-db-credentials-v2", "private_key: /etc/ssl/k8s/tls2.pem", "nextPageToken: " + noise(32), "cache_key = " + noise(32),
		"AKIA" + "IOSFODNN7EXAMPLE", "ASIAPACIFICDATACENTRE", "ghp_...", "Authorization: Bearer YOUR_ACCESS_TOKEN_12345",
		"postgres://user:password@localhost/db", "amqp://guest:guest@localhost", "https://${USER}:${PASS}@host", "https://user:<pw>@host",
		"https://example.com:8080/a@b", "ssh://git@example.com:22/x", "mysql://root:$DB_PW@db", "https://user:%s@host",
		"-----BEGIN RSA " + "PRIVATE KEY-----\n...\n-----END RSA PRIVATE KEY-----", pem("CERTIFICATE", "\n"), pem("PUBLIC KEY", "\n"),
	} {
		if found := Find(text); found != nil {
			t.Errorf("Find(%q) = %+v", text, found)
		}
	}
}

func TestRedact_KeepsFrontmatter(t *testing.T) {
	token := "ghp_" + noise(36)
	front := "a: " + token + "\nb: [x, " + token + "]\nc: {api_key: " + noise(32) + ", d: 'say " + token + "'}\ne: |\n  " +
		pem("PRIVATE KEY", "\n  ") + "\nf:\n- https://u:" + noise(9) + "@host\n"
	text, _ := Redact("---\n" + front + "---\n" + token)
	parts := strings.Split(text, "---\n")
	var got struct {
		A, E string
		B, F []string
		C    map[string]string
	}
	if err := yaml.Unmarshal([]byte(parts[1]), &got); err != nil || len(got.B) != 2 || len(got.C) != 2 || len(got.F) != 1 ||
		got.A != "(REDACTED GitHub token)" || got.E != "(REDACTED private key)\n" || parts[2] != "[REDACTED GitHub token]" {
		t.Errorf("%v in\n%s", err, text)
	}
}

func FuzzRedact(f *testing.F) {
	for _, s := range samples() {
		f.Add(s.before + s.secret + s.after)
	}
	f.Fuzz(func(t *testing.T, text string) {
		redacted, found := Redact(text)
		end := 0
		for _, f := range found {
			if f.Start < end || f.End <= f.Start || f.Line != 1+strings.Count(text[:f.Start], "\n") {
				t.Errorf("Find(%q) = %+v", text, found)
			}
			end = f.End
		}
		if left := Find(redacted); left != nil || found == nil && redacted != text {
			t.Errorf("Redact(%q) = %q, which has %+v", text, redacted, left)
		}
	})
}

func BenchmarkFind(b *testing.B) {
	text := strings.Repeat("Failed webhooks retry five times; see https://example.com/docs. They set `timeout: 30` and retries = 5.\n本番の認証はOAuth2で行う。\n", 100)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Find(text)
	}
}
