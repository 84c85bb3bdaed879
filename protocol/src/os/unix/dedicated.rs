//! The broker's end of a connection, on a thread that runs nothing else. That thread blocks on the
//! socket itself, because through the runtime each call would first have to wake the main thread.

use std::{
    io::{self, BufRead, BufReader, Chain, Cursor, Read, Write},
    os::{
        fd::{AsFd, OwnedFd},
        unix::net::UnixStream,
    },
    pin::Pin,
    task::{Context, Poll},
};

use interprocess::local_socket::tokio::Stream;
use tokio::io::{AsyncRead, AsyncWrite, Interest, ReadBuf, unix::AsyncFd};

/// The room is zeroed before each read, which for all of a large frame would take quadratic time.
const MOST_READ_AT_ONCE: usize = 64 << 10;

/// What was read ahead, and then the socket.
pub struct Dedicated(Chain<Cursor<Vec<u8>>, BufReader<UnixStream>>);

pub fn dedicate(connection: tokio::io::BufReader<Stream>) -> io::Result<Dedicated> {
    let read_ahead = Cursor::new(connection.buffer().to_vec());
    let Stream::UdSocket(socket) = connection.into_inner();
    let socket = UnixStream::from(OwnedFd::try_from(socket)?);
    socket.set_nonblocking(false)?;
    Ok(Dedicated(read_ahead.chain(BufReader::new(socket))))
}

/// Ends when the client has sent something or has hung up. It does not block the thread.
pub async fn until_input(connection: &mut Dedicated) -> io::Result<()> {
    let (read_ahead, reader) = connection.0.get_mut();
    if read_ahead.fill_buf()?.is_empty() && reader.buffer().is_empty() {
        let socket = reader.get_ref().as_fd();
        // SAFETY: the descriptor is borrowed, so it stays open for as long as it is registered.
        let socket = unsafe { AsyncFd::register_with_interest(socket, Interest::READABLE) }?;
        drop(socket.readable().await?);
    }
    Ok(())
}

impl AsyncRead for Dedicated {
    fn poll_read(
        mut self: Pin<&mut Self>,
        _: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        let room = buffer.initialize_unfilled_to(buffer.remaining().min(MOST_READ_AT_ONCE));
        Poll::Ready(self.0.read(room).map(|read| buffer.advance(read)))
    }
}

impl AsyncWrite for Dedicated {
    fn poll_write(
        mut self: Pin<&mut Self>,
        _: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Poll::Ready(self.0.get_mut().1.get_mut().write(bytes))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
