import re
from itertools import product

import pytest

from akm.secrets import MASK, find_secrets, languages, mask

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
        f"[the report](https://shop.example/r?token={RANDOM})",
        f'<a href="https://shop.example/r?password={RANDOM[:12]}">the report</a>',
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


def assert_masks(marked):
    """Checks that the parts in angle quotes are masked, and nothing else is."""
    text = re.sub("[‹›]", "", marked)
    masked = re.sub("‹.*?›", MASK, marked)
    assert mask(text) == masked
    assert find_secrets(masked) == []


@pytest.mark.parametrize(
    "marked",
    [
        "password: ‹marigold›",
        "Password: ‹Marigold›.",
        "password: ‹kiwi›\r\nuser: bob",
        "password: ‹butterfly› (changed in May)",
        "password: ‹lightning›",
        "password: ‹donkey›",
        "The password is ‹starfish› on the guest network.",
        "The password is ‹blue otter lamp river›.",
        "password: ‹purple-otter-lamp›",
        "password: ‹greenhouse_82›",
        "Password for the guest network: ‹marigold›",
        "wifi pw - ‹marigold›",
        "user: bob, pass: ‹marigold›",
        "ID/PW: bob / ‹marigold›",
        "db:\n  password: ‹marigold›  # staging",
        "[client]\npassword = ‹marigold›\n",
        "Server=db;Password=‹marigold›;Timeout=5",
        '{"dbPassword": "‹marigold›"}',
        'passphrase: "‹open otter›"',
        "The wifi password is ‹bluewalrus›",
        "My password's ‹bluewalrus›, keep it safe.",
        "The password for the NAS is ‹bluewalrus› and the user is bob.",
        "The password is `‹bluewalrus›` on both laptops.",
        "I changed the router password to ‹bluewalrus›.",
        "The password has been reset to ‹bluewalrus›.",
        "Password:\n‹marigold›",
        "## Wifi password\n\n‹marigold›\n",
        "| Password | ‹marigold› |",
        "| Site | Password |\n|---|---|\n| shop | ‹marigold› |\n| bank | none |",
        "비밀번호: ‹marigold›",
        "비밀번호: ‹민들레›",
        "와이파이 비번은 ‹marigold›야",
        "와이파이 비밀번호는 ‹marigold› 입니다.",
        "와이파이 비밀번호는 ‹민들레›입니다.",
        "공유기 비번은 ‹민들레›",
        "비밀번호는 '‹파란고래›'예요",
        "비밀번호를 ‹marigold›로 바꿨어",
    ],
)
def test_a_plain_word_after_a_label_is_a_password(marked):
    assert_masks(marked)


@pytest.mark.parametrize(
    "text",
    [
        "the password is stored in 1Password",
        "password: required",
        "password is incorrect",
        "Password: Bitwarden",
        "Password: TBD",
        "Password: ask Dana",
        "Password: *optional*",
        "==password: required==",
        "Password: [[router-notes]]",
        "Password: [Lockbox](https://lockbox.example/item/7)",
        "The password is case-sensitive.",
        "The password is **never** logged.",
        "The password is unmemorable, so write down where it is kept.",
        "The password is expiring.",
        "The password is wrong!",
        "The password is Dana's.",
        "The password is visible across team laptops.",
        "If the password is gibberish, the form says so.",
        "Send the password to Dana.",
        "Forgot password: Dana",
        "Second pass: grammar",
        "/etc/passwd: readable",
        "password: *database",
        "password: string;",
        "password: userInput,",
        "connect(user=name, password=candidate)",
        '{"password": "Contraseña"}',
        "Password:\n- entropy\n- age",
        "| Password | Remarks |\n|---|---|",
        "| password | string | required |",
        "비밀번호: 없음",
        "비밀번호: 별도전달",
        "비밀번호: 재설정됨",
        "비밀번호는 필수입니다.",
        "비밀번호는 전화번호입니다.",
        "비밀번호가 틀렸습니다.",
        "비밀번호는 길어야 한다.",
        "비밀번호는 외워야 해",
        "비번은 뭐야?",
        "비밀번호는 적어둬야",
        "비밀번호는 절대, 절대 공유 금지",
        "비밀번호는 Doppler에 있다.",
        "Passwort: erforderlich",
        "Das Passwort ist zu kurz.",
        "Uw wachtwoord is verlengd.",
        "La contraseña es demasiado corta.",
        "Mot de passe : obligatoire",
        "Hasło: wymagane",
        "La parola è bellissima.",
        "Пароль: обязателен",
        "密码是必填项",
    ],
)
def test_a_remark_on_a_password_is_not_one(text):
    assert find_secrets(text) == []


@pytest.mark.parametrize("label", languages.LABELS)
def test_a_label_in_another_language_gives_a_password_away(label):
    assert_masks(f"{label.capitalize()}: ‹{RANDOM[:11]}›")


@pytest.mark.parametrize(
    "marked",
    [
        f"Das WLAN-Passwort ist ‹{RANDOM[:11]}›",
        f"La contraseña del wifi es ‹{RANDOM[:11]}›",
        f"Le mot de passe est ‹{RANDOM[:11]}›",
        f"Пароль от роутера: ‹{RANDOM[:11]}›",
        f"密码是‹{RANDOM[:11]}›",
        "Passwort: ‹Löwenzahn›",
        "Mot de passe : ‹coquelicot›",
        "Senha do wifi: ‹margarida›",
        'Hasło: "‹stokrotka›"',
        "パスワードは‹tanpopo›です",
    ],
)
def test_a_sentence_in_another_language_gives_a_password_away(marked):
    assert_masks(marked)


MARKUP = (
    "{}",
    "*{}*",
    "**{}**",
    "***{}***",
    "_{}_",
    "__{}__",
    "**_{}_**",
    "`{}`",
    "**`{}`**",
    "=={}==",
    "~~{}~~",
    "<b>{}</b>",
    '<span class="x">{}</span>',
    "[{}](https://wiki.example/a)",
)


@pytest.mark.parametrize(
    ("label", "value"),
    [
        ("Password", RANDOM[:11]),
        ("Password", "marigold"),
        ("비밀번호", "민들레"),
        ("Passwort", RANDOM[:11]),
        ("API key", RANDOM),
        ("Door code", "48151"),
        ("CVV", "582"),
    ],
)
@pytest.mark.parametrize("line", ["{} {}", "- [ ] {} {}", "* {} {}", "> 1. {} {}", "| {} | {} |"])
def test_no_markdown_hides_a_label_or_its_value(line, label, value):
    for outer, inner in product((*MARKUP, "[[{}]]"), MARKUP):
        for written in (outer.format(f"{label}:"), outer.format(label) + ":"):
            text = line.format(written, inner.format(value))
            assert value not in mask(text), text


@pytest.mark.parametrize(
    "marked",
    [
        "*Password:*‹marigold›",
        "**비밀번호**는 ==‹민들레›==입니다",
        "The *wifi password* is **‹bluewalrus›**.",
        "Password[^1]: ‹marigold›",
        "Password:&nbsp;‹marigold›",
        f"**Password**<br>‹{RANDOM[:11]}›",
        f"- Password\n  - ‹{RANDOM[:11]}›",
        f"> [!note] Password\n> ‹{RANDOM[:11]}›",
        "Site | Password\n---|---\nshop | ‹marigold›",
        f"*Password:* ‹{RANDOM[:5]}*{RANDOM[5:9]}_x›",
        "| Site | *Password* |\n|---|---|\n| shop | _‹marigold›_ |",
    ],
)
def test_masking_keeps_the_markdown(marked):
    assert_masks(marked)


def card(start, length=16, gap=" "):
    """Invents a number that passes the Luhn check."""
    digits = (start + "738291046573829104")[: length - 1]
    doubled = "".join(str(2 * int(digit)) for digit in digits[::-2])
    total = sum(map(int, doubled + digits[-2::-2]))
    return gap.join(re.findall(".{1,4}", digits + str(-total % 10)))


@pytest.mark.parametrize("gap", [" ", "-", ""])
@pytest.mark.parametrize(
    ("start", "length"),
    [("4", 16), ("4", 19), ("53", 16), ("2301", 16), ("37", 15), ("6011", 16), ("62", 16)],
)
def test_a_card_number_is_masked(start, length, gap):
    assert_masks(f"My card is ‹{card(start, length, gap)}› and my pet is a heron.")


@pytest.mark.parametrize(
    "marked",
    [
        f"Pay with ‹{card('4')}›.",
        f"‹{card('4', gap='')}›",
        f"법인카드 ‹{card('94', gap='-')}›입니다",
        "Amex ‹{}{} {}{} {}›".format(*re.findall("(..)(..)(...)(...)(.*)", card("34", 15, ""))[0]),
        f"card number: ‹{card('4')}›, CVV: ‹582›",
        f"‹{card('4')}› 08/29 ‹582›",
        f"‹{card('4')}›, security code ‹582›",
        f"| Card | CVC |\n|---|---|\n| ‹{card('53')}› | ‹582› |",
        "The CVV is ‹5821›.",
        "카드 보안코드는 ‹582›",
    ],
)
def test_a_card_is_masked_with_its_security_code(marked):
    assert_masks(marked)


@pytest.mark.parametrize(
    "text",
    [
        f"card {card('4')[:-1]}{(int(card('4')[-1]) + 1) % 10}",
        f"card {card('17')}",
        "card ending in 4821, or **** **** **** 4821",
        f"Order number: {card('4', gap='')}",
        f"https://shop.example/items/{card('4', gap='')}",
        f"loss 0.{card('4', gap='')}",
        f"IMEI {card('35', 15, '')}",
        f"channel {card('4', 19, '')}",
        f"ES12 {card('4')} 1332",
        "Never store the CVV. The CVV is 3 digits.",
        "CSC 101 starts at nine.",
    ],
)
def test_another_number_is_no_card(text):
    assert find_secrets(text) == []


DIGEST = "9f86d081884c7d659a2feaa0c55ad015" * 2


@pytest.mark.parametrize(
    "text",
    [
        'resource: "akm:20-knowledge/Password%20managers.md"',
        'title: "Password managers", resource: "akm:20-knowledge/Password%20managers.md"',
        "Password%20managers.md is now: notes/Pass%20list.txt",
        "- [Password managers](/20-knowledge/Password%20managers.md)",
        f'"20-knowledge/api-key.md": "{DIGEST}"',
        f'"20-knowledge/tokens/a.md": "{DIGEST}"',
        f'"20-knowledge/API 키 (old).md": "{DIGEST}"',
        f'"10-sources/login screen.heic": "{DIGEST}"',
        f"api-key.md {DIGEST}",
    ],
)
def test_a_word_in_a_files_name_is_no_label(text):
    assert find_secrets(text) == []


@pytest.mark.parametrize(
    "text",
    [
        f"api-key.md has the token, which reads {RANDOM}",
        f'"20-knowledge/api-key.md": "ghp_{RANDOM}"',
        f'"the token that I got, {RANDOM}, is in a/b.md"',
        f"/run/secrets/db_password: {RANDOM[:12]}",
        f"[Password {RANDOM[:12]}](notes/bank.md)",
        f"login.md says login: admin / {RANDOM[:12]}",
    ],
)
def test_a_secret_beside_a_files_name_is_found(text):
    assert RANDOM[:12] not in mask(text)


@pytest.mark.parametrize("password", ["S3cr3tPw9", "Md5monkey77", "Ec2ember!9"])
def test_a_password_may_start_as_a_products_name_does(password):
    assert find_secrets(f"mysql -uroot -p{password} prod")
    assert not find_secrets("Password: argon2id")
