package secret

import "strings"

// A format is a kind of token that is known by how it starts.
type format struct {
	kind     string
	prefixes string // separated by spaces
	body     class  // the characters after the prefix
	least    int    // and how many of them there are at least
	// confirm, if set, tells a token from ordinary text with the same prefix.
	confirm func(body string) bool
}

var formats = []format{
	// Clouds and hosting
	{"AWS access key", "AKIA ASIA ABIA ACCA", upper | digit, 16, func(body string) bool { return len(body) == 16 }},
	{"AWS Bedrock key", "ABSKQmVkcm9ja0FQSUtleS bedrock-api-key-YmVkcm9jay", base64, 40, nil},
	{"Google API key", "AIza", base64URL, 30, nil},
	{"Google OAuth secret", "GOCSPX-", base64URL, 24, nil},
	{"Google OAuth token", "ya29.", base64URL | dot, 30, nil},
	{"Alibaba Cloud access key", "LTAI", alnum, 16, random},
	{"DigitalOcean token", "dop_v1_ doo_v1_ dor_v1_", hex, 60, nil},
	{"Heroku key", "HRKU-", base64URL, 32, nil},
	{"Fly.io token", "fm2_", base64 | dash, 100, nil},
	{"Netlify token", "nfp_", alnum, 36, nil},
	{"Supabase key", "sbp_ sb_secret_", base64URL, 30, random},
	{"PlanetScale token", "pscale_tkn_ pscale_pw_ pscale_oauth_", base64URL, 32, nil},
	{"Databricks token", "dapi", hex, 32, nil},
	{"Vault token", "hvs. hvb.", base64URL, 24, random},
	{"Doppler token", "dp.pt. dp.st. dp.sa. dp.ct.", base64URL | dot, 40, nil},
	{"Pulumi token", "pul-", hex, 40, nil},
	{"Tailscale key", "tskey-", base64URL, 24, random},
	{"Grafana token", "glsa_ glc_", base64 | dash, 32, random},
	{"Sentry token", "sntrys_ sntryu_", base64 | dash, 40, nil},
	{"New Relic key", "NRAK-", upper | digit, 27, nil},
	{"1Password token", "ops_eyJ", base64 | dash, 60, nil},
	{"age secret key", "AGE-SECRET-KEY-1", upper | digit, 58, nil},

	// Code hosting and packages
	{"GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", alnum, 20, nil},
	{"GitHub token", "github_pat_", base64URL, 22, unbroken},
	{"GitLab token", "glpat- gldt- glrt- glptt- glcbt- gloas- glsoat- glagent-", base64URL | dot, 20, notWords},
	{"Atlassian token", "ATATT3 ATCTT3 ATBB", base64URL | equals, 28, random},
	{"npm token", "npm_", alnum, 32, nil},
	{"PyPI token", "pypi-AgE", base64URL, 40, nil},
	{"RubyGems key", "rubygems_", hex, 48, nil},
	{"Docker token", "dckr_pat_ dckr_oat_", base64URL, 24, nil},
	{"CircleCI token", "CCIPAT_", base64URL, 40, nil},
	{"Postman key", "PMAK-", hex | dash, 50, nil},

	// AI
	{"Anthropic key", "sk-ant-", base64URL, 24, notWords},
	{"OpenRouter key", "sk-or-v1-", alnum, 40, nil},
	{"OpenAI key", "sk-proj- sk-svcacct- sk-admin-", base64URL, 20, notWords},
	{"OpenAI-style key", "sk-", alnum, 32, nil},
	{"Hugging Face token", "hf_", alnum, 30, nil},
	{"Groq key", "gsk_", alnum, 40, nil},
	{"xAI key", "xai-", alnum, 40, nil},
	{"Perplexity key", "pplx-", alnum, 40, nil},
	{"Replicate token", "r8_", alnum, 35, nil},
	{"NVIDIA key", "nvapi-", base64URL, 50, random},
	{"Pinecone key", "pcsk_", base64URL, 50, random},
	{"LangSmith key", "lsv2_pt_ lsv2_sk_", hex | dash, 32, nil},

	// Chat, mail and documents
	{"Slack token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxc- xoxe- xapp-", base64URL, 16, hasDigit},
	{"Slack webhook", "hooks.slack.com/services/ hooks.slack.com/workflows/ hooks.slack.com/triggers/", alnum | slashPlus, 36, hasDigit},
	{"Discord webhook", "discord.com/api/webhooks/ discordapp.com/api/webhooks/", base64URL | slashPlus, 60, hasDigit},
	{"Discord token", "MT Mj Mz ND NT Nj Nz OD OT", base64URL | dot, 57, discordShape},
	{"Twilio key", "SK", hex, 32, func(body string) bool { return len(body) == 32 }},
	{"SendGrid key", "SG.", base64URL | dot, 60, random},
	{"Brevo key", "xkeysib-", base64URL, 64, nil},
	{"Notion token", "ntn_", alnum, 40, nil},
	{"Linear key", "lin_api_", alnum, 32, nil},
	{"Figma token", "figd_", base64URL, 36, random},

	// Payments
	{"Stripe key", "sk_live_ rk_live_ sk_test_ rk_test_", alnum, 16, nil},
	{"Stripe webhook secret", "whsec_", base64, 24, nil},
	{"Square token", "sq0atp- sq0csp-", base64URL, 22, nil},
	{"Shopify token", "shpat_ shpca_ shppa_ shpss_", alnum, 32, nil},
	{"Braintree token", "access_token$production$", alnum | symbol, 40, nil},
}

// token returns the token that starts at text[i], a word's first character.
func token(text string, i int, likely kinds) Finding {
	switch text[i] {
	case jwtPrefix[0]:
		return jwt(text, i)
	case 'B', 'b':
		if f := authorization(text, i); f.Kind != "" {
			return f
		}
	}
	for n := range formats {
		if !likely.has(n) {
			continue
		}
		if f := formats[n].at(text, i); f.Kind != "" {
			return f
		}
	}
	return Finding{}
}

// at returns the token of this format that starts at text[i], if there is one.
func (f *format) at(text string, i int) Finding {
	for prefix := range strings.SplitSeq(f.prefixes, " ") {
		rest, ok := strings.CutPrefix(text[i:], prefix)
		if !ok {
			continue
		}
		body := strings.TrimRight(rest[:f.body.span(head(rest, window))], ".")
		if len(body) >= f.least && !placeholder(body) && (f.confirm == nil || f.confirm(body)) {
			body = strings.TrimRight(rest[:f.body.span(rest)], ".")
			return Finding{Kind: f.kind, Start: i, End: i + len(prefix) + len(body)}
		}
	}
	return Finding{}
}

func hasDigit(s string) bool { return strings.ContainsAny(s, "0123456789") }

// unbroken reports whether s has a run of letters and digits longer than a word.
func unbroken(s string) bool {
	for ; s != ""; s = s[min(alnum.span(s)+1, len(s)):] {
		if alnum.span(s) >= 16 {
			return true
		}
	}
	return false
}

// notWords tells a token from a hyphenated phrase.
func notWords(s string) bool { return unbroken(s) || random(s) }

// discordShape recognises a user's number, a time and a signature, all in base64.
func discordShape(body string) bool {
	parts := strings.Split(body, ".")
	return len(parts) == 3 && len(parts[0]) >= 22 && len(parts[0]) <= 26 && len(parts[1]) == 6 && random(parts[2])
}

// telegramToken recognises a bot's number, a colon at text[i], and its key.
func telegramToken(text string, i int) Finding {
	const keySize = 35
	if !strings.HasPrefix(text[i:], ":AA") || base64URL.span(head(text[i+1:], window)) != keySize {
		return Finding{}
	}
	number := digit.spanBack(tail(text[:i], 12))
	if number < 8 || placeholder(text[i:i+keySize]) {
		return Finding{}
	}
	return Finding{Kind: "Telegram bot token", Start: i + 1, End: i + 1 + keySize}
}
