//! Numbers and users' text as people read them, for findings and views alike.

/// `1234567` as `1,234,567`.
pub fn count(number: impl Into<i128>) -> String {
    let number = number.into();
    let digits = number.unsigned_abs().to_string();
    let mut text = String::from(if number < 0 { "-" } else { "" });
    for (place, digit) in digits.chars().enumerate() {
        if place > 0 && (digits.len() - place) % 3 == 0 {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `12040` as `12.4`.
pub fn cuda_version(version: u32) -> String {
    format!("{}.{}", version / 1000, version % 1000 / 10)
}

pub fn bytes(bytes: u64) -> String {
    scaled(bytes, 1024.0, &["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"])
}

pub fn time(nanoseconds: u64) -> String {
    scaled(nanoseconds, 1000.0, &["ns", "µs", "ms", "s"])
}

fn scaled(amount: u64, step: f64, units: &[&str]) -> String {
    let (mut value, mut unit) = (amount as f64, 0);
    while value >= step - 0.5 && unit + 1 < units.len() {
        value /= step;
        unit += 1;
    }
    let decimals = usize::from(value < 99.95 && value.fract() != 0.0);
    format!("{value:.decimals$} {}", units[unit])
}

/// A result, to about six significant digits.
pub fn number(value: f64) -> String {
    let size = value.abs();
    if !value.is_finite() {
        value.to_string()
    } else if (value.fract() == 0.0 || size >= 1e6) && size < 1e15 {
        count(value.round() as i64)
    } else if (1e-4..1e6).contains(&size) {
        let decimals = (5 - size.log10().floor() as i32).max(1) as usize;
        format!("{value:.decimals$}").trim_end_matches('0').trim_end_matches('.').to_owned()
    } else {
        format!("{value:.4e}")
    }
}

/// To about three digits, as in `4`, `12.5`, `8,190` or `7.08 million`.
pub fn rounded(value: f64) -> String {
    let scales = [(1e12, " trillion"), (1e9, " billion"), (1e6, " million")];
    let (scale, word) = scales.into_iter().find(|it| value >= it.0 * 0.9995).unwrap_or((1.0, ""));
    let value = value / scale;
    let step = 10f64.powf(value.max(1e-9).log10().floor() - 2.0);
    let value = (value / step).round() * step;
    number(if value >= 100.0 { value.round() } else { value }) + word
}

/// A reported value. A measured one, which has a unit, gets three digits.
pub fn figure(value: f64, unit: &str) -> String {
    match unit {
        "" => number(value),
        _ if value.abs() >= 99.95 => format!("{} {unit}", number(value.round())),
        _ if value.abs() >= 1.0 => format!("{value:.1} {unit}"),
        _ => format!("{} {unit}", number(value)),
    }
}

/// Text that cannot steer a terminal: tabs become spaces, other controls their pictures, and line ends stay.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for letter in text.replace("\r\n", "\n").chars() {
        match letter {
            '\n' => safe.push('\n'),
            '\t' => safe.push_str("    "),
            '\0'..' ' => safe.extend(char::from_u32(0x2400 + u32::from(letter))),
            _ if letter.is_control() => safe.push(char::REPLACEMENT_CHARACTER),
            _ => safe.push(letter),
        }
    }
    safe
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_read_as_people_write_them() {
        assert_eq!(count(1_234_567), "1,234,567");
        assert_eq!(count(-100), "-100");
        assert_eq!(bytes(360_000), "352 KiB");
        assert_eq!(time(21_163_000), "21.2 ms");
        assert_eq!(time(999_900), "1.0 ms");
        assert_eq!(number(1.012_000_1), "1.012");
        assert_eq!(number(f64::NAN), "NaN");
        let figures = [0.0, 4.0, 12.46, 8192.0, 7_077_888.0, 999_999.0].map(rounded);
        assert_eq!(figures, ["0", "4", "12.5", "8,190", "7.08 million", "1 million"]);
    }

    #[test]
    fn escape_sequences_become_text() {
        assert_eq!(printable("a\x1b[2J\u{9b}\r\nb"), "a␛[2J\u{fffd}\nb");
    }
}
