import { render } from "preact";

import { App } from "./App";
import "./styles/base.css";
import "./styles/editor.css";
import "./styles/program.css";
import "./styles/play.css";
import "./styles/lights.css";

render(<App />, document.getElementById("app") ?? document.body);
