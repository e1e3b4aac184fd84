//! The real binary in a pseudo-terminal.

use std::io::{Read, Write};
use std::sync::{Arc, Mutex};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use super::eventually;

pub struct Terminal {
    pub child: Box<dyn Child + Send + Sync>,
    pub parser: Arc<Mutex<vt100::Parser>>,
    master: Box<dyn MasterPty + Send>,
    keys: Box<dyn Write + Send>,
}

fn cells(count: u16) -> std::num::NonZero<u16> {
    count.try_into().unwrap()
}

fn size(cols: u16, rows: u16) -> PtySize {
    PtySize { cols, rows, ..PtySize::default() }
}

impl Terminal {
    pub fn start(command: &std::process::Command, columns: u16, rows: u16) -> Self {
        let mut builder = CommandBuilder::new(command.get_program());
        builder.args(command.get_args());
        builder.env_remove("NO_COLOR");
        builder.env_remove("VISUAL");
        for (name, value) in command.get_envs() {
            value.map_or_else(|| (), |value| builder.env(name, value));
        }
        command.get_current_dir().into_iter().for_each(|folder| builder.cwd(folder));
        let pair = native_pty_system().openpty(size(columns, rows)).unwrap();
        let parser = Arc::new(Mutex::new(vt100::Parser::new(cells(rows), cells(columns), 0)));
        let (mut output, screen) = (pair.master.try_clone_reader().unwrap(), parser.clone());
        let child = pair.slave.spawn_command(builder).unwrap();
        std::thread::spawn(move || {
            let mut bytes = vec![0; 1 << 16];
            while let Ok(count @ 1..) = output.read(&mut bytes) {
                screen.lock().unwrap().process(&bytes[..count]);
            }
        });
        Self { child, parser, keys: pair.master.take_writer().unwrap(), master: pair.master }
    }

    pub fn text(&self) -> String {
        let parser = self.parser.lock().unwrap();
        parser
            .screen()
            .rows(0, parser.screen().size().1.get())
            .map(|row| row.trim_end().to_owned() + "\n")
            .collect()
    }

    pub fn wait_for(&self, text: &str) {
        eventually(|| format!("{text:?} on\n{}", self.text()), || self.text().contains(text));
    }

    pub fn send(&mut self, keys: &str) {
        self.keys.write_all(keys.as_bytes()).unwrap();
    }

    /// Sends the keys, and waits for the text.
    pub fn press(&mut self, keys: &str, text: &str) {
        self.send(keys);
        self.wait_for(text);
    }

    pub fn resize(&self, columns: u16, rows: u16) {
        self.parser.lock().unwrap().screen_mut().set_size(cells(rows), cells(columns));
        self.master.resize(size(columns, rows)).unwrap();
    }

    /// Waits for the end, and for the terminal to be as it was found. Gives the exit status.
    pub fn ends_cleanly(&mut self) -> u32 {
        let status = self.child.wait().unwrap().exit_code();
        let is_restored = |screen: &vt100::Screen| {
            !screen.alternate_screen()
                && !screen.hide_cursor()
                && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None
        };
        eventually(
            || "a restored terminal".to_owned(),
            || is_restored(self.parser.lock().unwrap().screen()),
        );
        assert_ne!(
            self.master.get_termios().unwrap().local_flags.bits() & libc::ECHO,
            0,
            "still in raw mode"
        );
        status
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
