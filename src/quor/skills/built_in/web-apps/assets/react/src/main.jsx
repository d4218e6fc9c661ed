import { Suspense } from "react";
import { createRoot } from "react-dom/client";
import App from "./App";
import { Failure, Loading } from "./kit";
import "./styles.css";

createRoot(document.getElementById("root")).render(
  <Failure>
    <Suspense fallback={<Loading />}>
      <App />
    </Suspense>
  </Failure>,
);
