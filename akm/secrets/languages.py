"""Lists the words for "password", and for "is", in languages other than English and Korean."""

# `words.txt` has ordinary words of these languages, so a plain word can be judged.
LABELS_WITH_WORD_LIST = (
    "passwort",
    "kennwort",
    "contraseña",
    "contrasena",
    "clave de acceso",
    "clave del wifi",
    "clave wifi",
    "mot de passe",
    "senha",
    "palavra-passe",
    "wachtwoord",
)
# After one of these, a word in Latin letters is no part of the sentence.
LABELS_IN_OTHER_SCRIPTS = (
    "密码",
    "密碼",
    "口令",
    "パスワード",
    "暗証番号",
    "пароль",
    "парола",
    "κωδικός πρόσβασης",
    "รหัสผ่าน",
    "كلمة المرور",
    "كلمة السر",
    "رمز عبور",
    "סיסמה",
    "पासवर्ड",
)
# After one of these, a plain word counts only in quotes.
_LABELS_WITHOUT_WORD_LIST = (
    "lösenord",
    "passord",
    "adgangskode",
    "salasana",
    "hasło",
    "haslo",
    "heslo",
    "jelszó",
    "lozinka",
    "şifre",
    "şifresi",
    "parola",
    "parolă",
    "mdp",
    "mật khẩu",
    "kata sandi",
    "kata laluan",
)
LABELS_IN_LATIN_SCRIPT = LABELS_WITH_WORD_LIST + _LABELS_WITHOUT_WORD_LIST
LABELS = LABELS_IN_LATIN_SCRIPT + LABELS_IN_OTHER_SCRIPTS
LABEL = "(?:" + "|".join(LABELS) + ")(?![a-z])"

# The pattern matches what may stand between a label and its sign, as in `senha do wifi:`.
OF_WHAT = r"(?:für|zum|vom|des|del?|du|d[ao]|para|pour|voor|van|от|для) [^\n:=]{1,30}?|wi-?fi ?"
IS = r"ist|lautet|es|est|é|è|är|er|adalah|là|это"
IS_UNSPACED = r"(?:是|为|為|は|คือ)[ :：]?"
