import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import cv2


@contextmanager
def serve(picture, pause=0.01):
    """An MJPEG server of a BGR `picture` on loopback, whose `mode` is "on", "cut" or "stalled"."""
    state = SimpleNamespace(mode="on", picture=picture)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if state.mode == "cut":
                return
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            while state.mode != "cut":
                jpeg = cv2.imencode(".jpg", state.picture)[1].tobytes()
                head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n"
                if state.mode == "on":
                    self.wfile.write(head % len(jpeg) + jpeg + b"\r\n")
                time.sleep(pause)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *arguments: None
        state.host = f"127.0.0.1:{server.server_port}"
        thread = threading.Thread(target=server.serve_forever, args=(0.02,))
        thread.start()
        try:
            yield state
        finally:
            state.mode = "cut"
            server.shutdown()
            thread.join()
