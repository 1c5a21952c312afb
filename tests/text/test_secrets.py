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
    ],
)
def test_talk_about_credentials_is_not_one(text):
    assert find_secrets(text) == []
