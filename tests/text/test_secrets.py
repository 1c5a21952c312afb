import pytest

from akm.text.secrets import find_secrets, mask

RANDOM = "Zq8Lm3Vx7Rt2Np5Kd9Wb4Hs6Jf1Gc0Ya"


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"key {prefix}{RANDOM}{RANDOM} end"
            for prefix in ("sk-", "sk-ant-api03-", "ghp_", "github_pat_", "AIza")
        ),
        *(
            f"토큰은 {prefix}{RANDOM}입니다"
            for prefix in ("xoxb-", "glpat-", "hf_", "sk_live_", "123456789:AA")
        ),
        "AKIA" + RANDOM[:16].upper(),
        f"eyJ{RANDOM}.{RANDOM}.{RANDOM}",
        f"-----BEGIN RSA PRIVATE {'KEY'}-----\n{RANDOM}\n-----END RSA PRIVATE KEY-----",
        f"redis://:{RANDOM}@cache:6379",
        f"Authorization: Bearer {RANDOM}",
        f'DB_PASSWORD="{RANDOM[:10]}"',
        f"비밀번호: {RANDOM[:10]}",
        f"비밀번호는 {RANDOM[:10]}입니다",
        f"the password is {RANDOM[:10]}",
        f'"api_key": "{RANDOM}"',
        f"**Password:** {RANDOM[:12]}",
        f"**비밀번호:** {RANDOM[:12]}",
        f"- **API key:** `{RANDOM}`",
        f"비밀번호: {RANDOM[:12]}입니다",
        f"패스워드: {RANDOM[:12]}",
        f"password: ${RANDOM[:12]}",
        f"DB_PASS={RANDOM[:12]}",
        f"SECRET_KEY_BASE={RANDOM}",
        f"https://api.telegram.org/bot7123456789:AA{RANDOM}/sendMessage",
        f"MTE{RANDOM[:23]}.G{RANDOM[:5]}.{RANDOM}",
        f"NOTION_KEY=secret_{RANDOM}",
        f"xapp-1-A06BD07LG4X-1234567890123-{RANDOM}",
        f"mysql -u root -p{RANDOM[:12]} shop",
        f"| Site | Password |\n|---|---|\n| shop | {RANDOM[:12]} |",
        f"\x1b[1mghp_{RANDOM}abcd\x1b[0m",
    ],
)
def test_a_credential_is_found_and_masked_whole(text):
    assert len(find_secrets(text)) == 1
    assert RANDOM[:8].lower() not in mask(text).lower()
    assert mask(text).count("\n") == text.count("\n")


@pytest.mark.parametrize(
    "text",
    [
        "Rotate the API key monthly.",
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "risk-assessment-for-the-quarterly-release-plan and sk-learn-compatible-estimator-api",
        "postgres://user:password@localhost/db or postgres://app:${DB_PASS}@db/x",
        "token = os.environ['GITHUB_TOKEN_V2']",
        "password: see the team vault",
        "API_KEY=your-api-key-here-123",
        "sk-" + "x" * 40,
        "https://example.com:8080/a@b",
        "Password: 1Password",
        "암호: AES-256-GCM",
        "secret: prod-db-credentials-v2",
        "api_key: OPENAI_API_KEY_2024",
        "https://news.example.com/sk-telecom-telecommunications-merger-approved",
        "A PEM file starts with -----BEGIN PRIVATE " + "KEY----- and so on.",
        "password: password123",
        "SMTP_PASS=\nSENTRY_TOKEN=",
        "Blind test, pass: 2026-01-05-blind-test-codex-2",
        "비밀번호는 90일마다 바꾼다.",
    ],
)
def test_talk_about_credentials_is_not_one(text):
    assert find_secrets(text) == []
